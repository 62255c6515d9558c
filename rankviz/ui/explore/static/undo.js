// Ctrl+Z takes back the last mark or the last change to the axis, but nothing that a dialog hides.

import { $, toast } from "../../static/dom.js";
import { canUndoMark, onMarks } from "./marks.js";
import { act, poll, state } from "../../static/server.js";
import { axisChangedInViewer, inTurn, takeBackMark } from "./viewer.js";

async function undo() {
  await poll(); // the last step may still be on its way
  const viewing = $("#viewer").open;
  const markCameLast = state.marks.undo !== null && state.marks.undo.axis_step >= state.draft.step;
  if (markCameLast || (viewing && !axisChangedInViewer())) return takeBackMark();
  if ((await act("undo")) && viewing) toast("Undid the last change to the axis.");
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
  const typing = event.target instanceof Element && event.target.matches("input:read-write, textarea");
  if (typing || !$("#explore").offsetParent || $("dialog[open]:not(#viewer)")) return;
  event.preventDefault();
  if (event.repeat) return;
  if (!event.shiftKey) inTurn(undo);
  else if (!$("#viewer").open) inTurn(() => act("redo"));
}

export function startUndo() {
  document.addEventListener("keydown", onKey);
  $("#selection-undo").addEventListener("click", () => inTurn(takeBackMark));
  onMarks(() => ($("#selection-undo").disabled = !canUndoMark()));
}
