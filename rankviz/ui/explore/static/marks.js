// Marking photos as kept or rejected. The server holds the marks. A new one shows at once, and moves no photo.

import { $, toast } from "../../static/dom.js";
import { group } from "./order.js";
import { act, ask, poll, state, watch } from "../../static/server.js";
import { counted } from "../../static/words.js";

const NAMES = { 1: "kept", 0: "", "-1": "rejected" };
const VERBS = { 1: "Kept", 0: "Unmarked", "-1": "Rejected" };
/** @type {{version: string, marks: Marks}} */
let stored = { version: "", marks: {} };
/** @type {Marks[]} Sent, but not yet in `stored`. */
const inFlight = [];
let catchingUp = Promise.resolve();
let failures = 0;

/** @type {(photo: {file: string}) => Mark} */
export const markOf = ({ file }) => (inFlight.findLast((marks) => file in marks) ?? stored.marks)[file] ?? 0;
/** @type {(photo: {file: string}) => string} */
export const markName = (photo) => NAMES[markOf(photo)];
export const canUndoMark = () => Boolean(state.marks.undo) || inFlight.length > 0;
/** @type {(draw: () => void) => void} */
export const onMarks = (draw) => $("#grid").addEventListener("marked", draw);
const announce = () => $("#grid").dispatchEvent(new Event("marked"));

/**
 * A key that is held down marks once.
 * @param {(value: Mark) => unknown} use
 */
export function markKeys(use) {
  /** @type {(value: Mark) => (event: KeyboardEvent) => unknown} */
  const key = (value) => (event) => event.repeat || use(value);
  return { p: key(1), k: key(1), x: key(-1), u: key(0) };
}

async function catchUp() {
  const { version, change } = state.marks;
  if (version === stored.version) return;
  if (!version) stored = { version, marks: {} };
  else if (change?.since === stored.version) stored = { version, marks: Object.assign(stored.marks, change.marks) };
  else {
    const all = await ask("marks");
    if (all) stored = all;
    else failures++;
  }
  announce();
}

/**
 * @param {Photo[]} photos
 * @param {Mark} value
 * @param {string | null} tiles_of
 * @returns {Promise<MarkStep | null | undefined>} nothing if it was refused
 */
async function write(photos, value, tiles_of) {
  const marks = Object.fromEntries(photos.map(({ file }) => [file, value]));
  inFlight.push(marks);
  announce();
  const after = await act("mark", { marks, tiles_of });
  await catchingUp;
  inFlight.splice(inFlight.indexOf(marks), 1);
  announce();
  return after?.marks.undo;
}

/** @type {(photo: Photo, value: Mark) => unknown} */
export const markPhoto = (photo, value) => write([photo], value, null);

/**
 * A tile stands for its whole stack.
 * @param {Photo[]} photos
 * @param {Mark} value
 */
export async function markTiles(photos, value) {
  const stacks = photos.filter(({ stack = 1 }) => stack > 1).length;
  const step = await write(photos, value, group);
  if (!step || (photos.length === 1 && !stacks)) return;
  const which = stacks > 1 ? `${stacks} stacks` : "a stack";
  const reach = !stacks ? "" : value > 0 ? `: of ${which}, only the top` : `, with the frames under ${which}`;
  const spared = step.spared ? ` ${counted(step.spared, "kept frame")} ${step.spared > 1 ? "stay" : "stays"} kept.` : "";
  toast(`${VERBS[value]} ${counted(step.count, "photo")}${reach}.${spared}`);
}

/** @returns {Promise<MarkStep | null>} what was undone */
export async function undoMark() {
  await poll(); // after the marks in flight, and those of other tabs
  const step = state.marks.undo;
  if (!step) toast("There is no mark to undo.");
  return step && (await act("undo_mark")) && step;
}

export function startMarks() {
  watch(({ marks }) => [marks.version, failures], () => (catchingUp = catchingUp.then(catchUp)));
  watch(({ marks }) => marks.undo, announce);
}
