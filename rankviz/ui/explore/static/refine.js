// "Which of these two is more …?"

import { $, onClick, onKeys, toast } from "../../static/dom.js";
import { act, largeUrl, state, thumbnailUrl, watch } from "../../static/server.js";
import { plainStops } from "./strip.js";
import { counted } from "../../static/words.js";

let waiting = false;

// A key pressed before the next pair shows is dropped: it would answer for photos not yet seen.
/**
 * @param {string} action
 * @param {object} [body]
 */
async function send(action, body) {
  if (waiting) return;
  waiting = true;
  await act(action, body);
  waiting = false;
}

/** @type {Record<string, string>} */
const COMPARATIVES = { old: "older", young: "younger", flawless: "the better photo", poor: "the worse photo", sharp: "sharper", bright: "brighter", later: "later", earlier: "earlier" };

/**
 * "More" suits a word, but not a phrase such as "a cheerful mood".
 * @param {string} end
 */
const comparison = (end) => (/^(low|high)\b|\s/.test(end) ? `belongs nearer “${end}”` : `is ${COMPARATIVES[end] ?? `more “${end}”`}`);

/** @param {string} choice */
const answer = (choice) => () => send("answer", { choice });

/** @param {State} state */
function draw({ draft, refining, strip }) {
  if (!refining) return;
  $("#refine-question").textContent = `Which of these two ${comparison(draft.high_name)}?`;
  ["#refine-left img", "#refine-right img"].forEach((selector, side) => {
    const photo = refining.pair[side];
    Object.assign($(selector), { src: photo.face === null ? largeUrl(photo) : thumbnailUrl(photo), alt: photo.name });
  });
  $("#refine-undo").disabled = !refining.can_undo;
  $("#refine-strip").replaceChildren(...plainStops(strip));
  const progress = draft.answers ? `${counted(draft.answers, "answer")} so far.` : "The order improves with each answer. Stop whenever you like.";
  $("#refine-status").textContent = draft.answers ? `${progress} ${draft.trust}` : progress;
}

async function open() {
  if (!state.ranked || !(await act("next_pair"))) return;
  $("#refine-dialog").showModal();
  $("#refine-dialog").focus();
  draw(state);
}

function redraw() {
  if (!state.refining) $("#refine-dialog").close();
  else if ($("#refine-dialog").open) draw(state);
}

export function startRefine() {
  const dialog = $("#refine-dialog");
  dialog.tabIndex = -1;
  /** @type {(handler: () => unknown) => (event: KeyboardEvent) => unknown} */
  const once = (handler) => (event) => event.repeat || handler();
  const keys = {
    ArrowLeft: once(onClick("#refine-left", answer("left"))),
    ArrowRight: once(onClick("#refine-right", answer("right"))),
    ArrowDown: once(onClick("#refine-same", answer("same"))),
    ArrowUp: once(onClick("#refine-skip", answer("skip"))),
    z: onClick("#refine-undo", () => {
      if (state.refining?.can_undo) send("take_back_answer");
      else toast("There is no answer to take back.");
    }),
  };
  onKeys(dialog, keys);
  dialog.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.shiftKey || event.key.toLowerCase() !== "z") return;
    event.preventDefault();
    event.stopPropagation();
    keys.z();
  });
  $("#refine").addEventListener("click", open);
  onKeys(document.body, { r: () => $("#explore").offsetParent && !$("dialog[open]") && open() });
  watch(({ draft, refining, strip }) => [draft, refining, strip], redraw);
}
