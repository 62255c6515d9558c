// The two ends of the axis: their example photos and their words.

import { PHOTO_TYPES } from "./albums.js";
import { $, $$, chooseFiles, el, icon, press, toast, within } from "../../static/dom.js";
import { acceptDrops } from "./drag.js";
import { showRefusal } from "./refusals.js";
import { act, ask, state, thumbnailUrl, upload, watch } from "../../static/server.js";

/** @type {End[]} */
export const ENDS = ["low", "high"];
const SAMPLE_WORDS = { low: "blurry", high: "sharp" };
const TYPING_PAUSE_MS = 350;
/** @type {number | undefined} Set while typed words wait to be sent. */
let typingTimer;
let sending = 0;

/**
 * @param {End} end
 * @param {Photo} photo
 */
export async function addExample(end, photo) {
  const added = await act("add_example", { end, id: photo.id, face: photo.face });
  const endInSight = $("#axis").getBoundingClientRect().top > -100 && !$("dialog[open]");
  if (added && !endInSight) toast(`Added to the ${end} end.`);
}

/**
 * @param {End} end
 * @param {File[]} files
 */
async function addFiles(end, files) {
  for (const file of files) await upload("example", file, { end });
}

/**
 * @param {End} end
 * @param {Example[]} examples
 */
function drawExamples(end, examples) {
  const onclick = () => chooseFiles({ accept: PHOTO_TYPES, multiple: true }, (files) => addFiles(end, files));
  const shelf = $(`.end.${end} .examples`);
  const hadFocus = shelf.contains(document.activeElement);
  shelf.replaceChildren(
    ...examples.map(({ name, id, face, counts }, index) =>
      el("div", { className: ["example", face === null && "whole", !counts && "idle"].filter(Boolean).join(" "), title: counts ? name : `${name} does not count in this view` },
        // An axis from another computer, or from a forgotten album, knows its photos only by name.
        el("span", {}, name),
        pictureIfKnown(thumbnailUrl({ id, face })),
        el("button", { "aria-label": `Remove ${name}`, onclick: () => act("remove_example", { end, index }) }, icon("close"))),
    ),
    el("button", { className: "add", "aria-label": `Add a photo file to the ${end} end`, onclick },
      icon("plus"), el("span", {}, "Drop a photo here, from below or anywhere")),
  );
  if (hadFocus) within(shelf, ".add").focus();
}

/** @param {string} src */
function pictureIfKnown(src) {
  const image = el("img", { src, alt: "", draggable: false });
  image.addEventListener("error", () => image.remove());
  return image;
}

function sendWordsSoon() {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(sendWords, TYPING_PAUSE_MS);
}

async function sendWords() {
  clearTimeout(typingTimer);
  if (typingTimer === undefined) return;
  if (state.job?.running && state.job.status.unit === "MB" && !state.awaiting.length) return sendWordsSoon();
  typingTimer = undefined;
  sending++;
  const words = { low: $("#low-text").value, high: $("#high-text").value };
  const taken = await act("set_words", words, (error) => refuseWords(`This pair of words is not in use. ${error.message}`));
  sending--;
  if (taken) drawWords(taken);
}

/** @param {string} reason */
const refuseWords = (reason) => showRefusal($("#words-problem"), $$(".end input"), reason);

/** @param {string} words */
const tidied = (words) => words.trim().replace(/\s+/g, " ");

/** @param {State} state */
function drawWords({ draft }) {
  if (typingTimer !== undefined || sending) return;
  refuseWords("");
  for (const end of ENDS) {
    const box = $(`#${end}-text`);
    if (tidied(box.value) !== draft.words[end]) box.value = draft.words[end];
  }
}

/** @param {State} state */
function drawControls({ draft, ranked, encoder }) {
  $("#undo").disabled = !draft.can_undo;
  $("#redo").disabled = !draft.can_redo;
  $("#swap").disabled = draft.empty;
  $("#clear").disabled = draft.empty && draft.view === "photo";
  for (const control of $$(".needs-axis")) {
    control.inert = !ranked;
    control.setAttribute("aria-disabled", !ranked);
  }
  for (const end of ENDS) {
    const invitation = draft.empty ? `or words: ${SAMPLE_WORDS[end]}` : "add words";
    Object.assign($(`#${end}-text`), { disabled: !encoder.has_text, placeholder: encoder.has_text ? invitation : "images only" });
  }
  press($$("#view button"), (button) => button.dataset.view === draft.view);
  const choice = $("#face-choice");
  choice.hidden = draft.view !== "faces" || Boolean(state.narrowing?.person); // then their face counts
  choice.options[1].text = draft.face_names.lowest;
  choice.options[2].text = draft.face_names.highest;
  choice.value = draft.face;
}

export function startEnds() {
  for (const end of ENDS) {
    for (const zone of $$(`[data-end="${end}"]`)) {
      acceptDrops(zone, { onPhoto: (photo) => addExample(end, photo), onFiles: (files) => addFiles(end, files) });
    }
    const box = $(`#${end}-text`);
    box.addEventListener("input", sendWordsSoon);
    box.addEventListener("focus", () => ask("warm_up"), { once: true });
    box.addEventListener("change", sendWords);
    box.addEventListener("keydown", (event) => event.key === "Enter" && sendWords());
    watch(({ draft, album }) => [draft[end], album?.path], () => drawExamples(end, state.draft[end]));
  }
  for (const action of ["undo", "redo", "swap", "clear"]) $(`#${action}`).addEventListener("click", () => act(action));
  for (const button of $$("#view button")) button.addEventListener("click", () => act("set_view", { view: button.dataset.view }));
  $("#face-choice").addEventListener("change", () => act("set_face_rule", { face: $("#face-choice").value }));
  watch(({ draft }) => [draft.words, draft.step], drawWords);
  watch(({ draft, ranked, encoder, narrowing }) => [draft, ranked, encoder, narrowing?.person], drawControls);
}
