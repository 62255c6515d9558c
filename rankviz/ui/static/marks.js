// Marking photos as kept or rejected. A mark shows at once, and never moves a photo by itself.

import { $ } from "./dom.js";
import { act, watch } from "./server.js";

export const MARK_KEYS = { p: 1, k: 1, x: -1, u: 0 };
const NAMES = { 1: "kept", 0: "", "-1": "rejected" };
const newer = new Map(); // than the photos that the page holds
const keyOf = ({ file, id }) => `${file} ${id}`; // another photo may come to have a file's name
let history = [];
let stepsSinceAxisChanged = 0;

export const markOf = (photo) => newer.get(keyOf(photo)) ?? photo.mark ?? 0;
export const markName = (photo) => NAMES[markOf(photo)];
export const canUndoMark = () => history.length > 0;
export const lastStepWasMark = () => stepsSinceAxisChanged > 0;
export const onMarks = (draw) => $("#grid").addEventListener("marked", draw);

function showMarks(marks) {
  for (const [key, value] of Object.entries(marks)) newer.set(key, value);
  $("#grid").dispatchEvent(new Event("marked"));
}

async function store(marks, before) {
  showMarks(marks);
  const byFile = Object.fromEntries(Object.entries(marks).map(([key, value]) => [key.split(" ")[0], value]));
  if (!(await act("mark", { marks: byFile }))) showMarks(before);
}

export function mark(photos, value) {
  const before = Object.fromEntries(photos.map((photo) => [keyOf(photo), markOf(photo)]));
  const after = Object.fromEntries(photos.map((photo) => [keyOf(photo), value]));
  history.push({ photo: photos[0], before, after });
  stepsSinceAxisChanged++;
  store(after, before);
}

/** Returns the photo to go back to. */
export function undoMark() {
  const step = history.pop();
  if (!step) return null;
  stepsSinceAxisChanged = Math.max(stepsSinceAxisChanged - 1, 0);
  store(step.before, step.after);
  return step.photo;
}

export function startMarks() {
  watch(({ draft }) => draft, () => (stepsSinceAxisChanged = 0));
  watch(({ album }) => album?.path, () => {
    [history, stepsSinceAxisChanged] = [[], 0];
    newer.clear();
  });
}
