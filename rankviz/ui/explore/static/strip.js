// The percentile strip between the ends.

import { $, el } from "../../static/dom.js";
import { acceptDrops, makeDraggable } from "./drag.js";
import { showInOrder } from "./panels.js";
import { PERCENTILES, placePhoto } from "./placing.js";
import { act, thumbnailUrl, watch } from "../../static/server.js";
import { endNames, estimate, ordinal, place } from "../../static/words.js";

const IDEAS = [["dark", "bright"], ["blurry", "sharp"], ["indoors", "outdoors"], ["calm", "dramatic"]];

const ideas = () =>
  IDEAS.map(([low, high]) => el("button", { className: "chip", onclick: () => act("set_words", { low, high }) }, `${low} → ${high}`));

/** @param {Photo} photo */
const picture = (photo) => el("img", { src: thumbnailUrl(photo), alt: photo.name, draggable: false });

/** @param {number} percentile */
const label = (percentile) => el("span", {}, ordinal(percentile));

/**
 * With fewer photos than stops, each is shown once, at its own percentile.
 * @param {Photo[]} photos
 * @param {number} step
 */
const percentileAt = (photos, step) => (photos.length < PERCENTILES.length ? Math.round(photos[step].percentile ?? 0) : PERCENTILES[step]);

/** @param {Photo} photo */
function estimated(photo) {
  // On a phone there is no room for the word.
  const text = photo.estimate === null ? photo.age?.caption.replace("about ", "≈") : estimate(photo.estimate);
  return text ? [el("span", { className: "estimate" }, text)] : [];
}

/** @param {Photo[]} photos */
export const plainStops = (photos) =>
  photos.map((photo, step) => el("div", { className: "stop" }, picture(photo), label(percentileAt(photos, step)), ...estimated(photo)));

/**
 * @param {PlacedPhoto} photo
 * @param {number} percentile
 */
function liveStop(photo, percentile) {
  const onclick = () => showInOrder(photo.position);
  const title = [photo.age?.text, `${place(percentile)}. Click to see its neighbours.`].filter(Boolean).join("\n");
  // Not a <button>, which Firefox will not drag.
  const stop = el("div", { className: "stop button", role: "button", tabIndex: 0, title, onclick }, picture(photo), label(percentile), ...estimated(photo));
  stop.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onclick();
  });
  makeDraggable(stop, () => photo);
  acceptDrops(stop, { onPhoto: (dropped) => placePhoto(dropped, percentile) });
  return stop;
}

/** @param {State} state */
function drawStrip({ strip }) {
  const blanks = () => PERCENTILES.map((percentile) => el("div", { className: "stop" }, el("i"), label(percentile)));
  $("#strip").replaceChildren(...(strip.length ? strip.map((photo, step) => liveStop(photo, percentileAt(strip, step))) : blanks()));
}

/** @param {State} state */
function hintFor({ draft, job, encoder, narrowing, awaiting, lack, count }) {
  if (awaiting.includes("prompts")) return "Waiting for the language model.";
  if (draft.problem) return draft.problem;
  if (draft.empty && !encoder.has_text) return "Give each end a photo, and your album lines up between them.";
  if (draft.empty) return "Give each end a photo or a few words, and your album lines up between them. Or try:";
  if (narrowing?.wanted.junk) return "This order comes back when you have finished cleaning up.";
  if (narrowing?.filtering && !narrowing.passing) return "No photo passes the filters below.";
  if (job?.running) return "The first photos will line up here in a moment.";
  if (lack) return lack;
  if (draft.view !== "faces") return "There are no photos to put in order.";
  return count ? "No face was found in your examples. Add a photo with a face, or switch to “Whole photo”." : "No faces were found. Switch to “Whole photo”.";
}

/** @param {State} state */
function drawNames(state) {
  const { draft, strip } = state;
  $("#axis-title").textContent = draft.empty ? "Sort by what?" : draft.name;
  [$("#low-name").textContent, $("#high-name").textContent] = endNames(state);
  $("#hint").hidden = strip.length > 0;
  $("#hint").className = draft.problem ? "problem" : "";
  $("#hint-text").textContent = hintFor(state);
  $("#ideas").hidden = !draft.empty || !state.encoder.has_text;
  $("#sort-anyway").hidden = !state.lack || Boolean(state.job?.running);
  const invitation = el("span", {}, "This order is just a start. Type your own words at the two ends, or try:");
  $("#invitation").replaceChildren(...(draft.showcase ? [invitation, ...ideas()] : []));
}

export function startStrip() {
  $("#ideas").append(...ideas());
  $("#sort-anyway").addEventListener("click", () => act("sort_anyway"));
  watch((state) => state.strip, drawStrip);
  watch((state) => [state.draft, endNames(state), state.strip.length, state.job?.running, state.encoder, state.narrowing?.filtering, state.narrowing?.wanted.junk, state.awaiting, state.lack, state.count], drawNames);
}
