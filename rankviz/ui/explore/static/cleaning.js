// Clean up: the kinds of junk in Narrow, and rejecting what the grid shows of one.

import { $, toast } from "../../static/dom.js";
import { JUNK_NAMES, narrow } from "./narrow.js";
import { act, state, watch } from "../../static/server.js";
import { inTurn, takeBackMark } from "./viewer.js";
import { counted, number } from "../../static/words.js";

const list = () => /** @type {HTMLSelectElement} */ ($('#narrow-panel [name="junk"]'));

/** @param {State} state */
function draw({ narrowing, marks, job }) {
  if (!narrowing) return;
  const { junk, to_reject, seeks_junk, wanted } = narrowing;
  const isFound = Object.keys(junk).length > 0;
  const isLooking = seeks_junk && Boolean(job?.running);
  const wasAsked = document.activeElement === $("#find-junk");
  list().hidden = !isFound;
  if (isFound && wasAsked) list().focus();
  $("#find-junk").hidden = isFound;
  $("#find-junk").textContent = isLooking ? "Looking…" : "Find probable junk";
  for (const option of list().options) {
    if (option.value) option.text = `${JUNK_NAMES[option.value]} (${number(junk[option.value] ?? 0)})`;
  }
  const canUndo = Boolean(wanted.junk) && !to_reject && marks.undo !== null;
  Object.assign($("#reject-junk"), { hidden: !to_reject, textContent: to_reject > 1 ? `Reject these ${number(to_reject)}` : "Reject this one" });
  $("#undo-junk").hidden = !canUndo;
}

async function reject() {
  const step = (await act("reject_junk", { order: state.order }))?.marks.undo;
  if (step) toast(`Rejected ${counted(step.count, "photo")}. No file was deleted.`);
}

export function startCleaning() {
  list().append(new Option("Choose a kind", ""), ...Object.keys(JUNK_NAMES).map((kind) => new Option("", kind)));
  list().addEventListener("change", () => narrow({ junk: /** @type {WantedFilter["junk"]} */ (list().value || null) }));
  $("#find-junk").addEventListener("click", () => act("find_junk"));
  $("#reject-junk").addEventListener("click", reject);
  $("#undo-junk").addEventListener("click", () => inTurn(takeBackMark));
  watch(({ narrowing, marks, job }) => [narrowing, marks.undo, job?.running], draw);
}
