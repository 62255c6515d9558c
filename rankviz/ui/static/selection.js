// The photos picked in the grid, to mark or export together.

import { $, toast } from "./dom.js";
import { mark } from "./marks.js";
import { photoAt } from "./order.js";
import { watch } from "./server.js";
import { number } from "./words.js";

// Their keys must fit in one request.
const MOST = 1500;
export const selected = new Map();
let anchor = null;

function draw() {
  $("#selection").hidden = !selected.size;
  $("#selection-count").textContent = `${number(selected.size)} selected`;
  $("#grid").dispatchEvent(new Event("selected"));
}

function add(photo) {
  if (selected.size < MOST) selected.set(photo.file, photo);
  else toast(`Up to ${number(MOST)} photos can be selected. For more, export a range.`);
}

export function toggleSelected(photo) {
  if (!selected.delete(photo.file)) add(photo);
  anchor = photo.position;
  draw();
}

/** From the photo picked last, or else from `start`. */
export async function selectUpTo(position, start) {
  const from = anchor ?? start;
  const steps = Math.min(Math.abs(position - from), MOST);
  anchor = position;
  const photos = await Promise.all(Array.from({ length: steps + 1 }, (_, step) => photoAt(from + Math.sign(position - from) * step)));
  photos.filter(Boolean).forEach(add);
  draw();
}

export function anchorAt(position) {
  anchor = position;
}

export function clearSelection() {
  selected.clear();
  anchor = null;
  draw();
}

export function startSelection() {
  $("#selection-clear").onclick = clearSelection;
  $("#selection-keep").onclick = () => mark([...selected.values()], 1);
  $("#selection-reject").onclick = () => mark([...selected.values()], -1);
  watch(({ album, narrowing }) => [album?.path, narrowing?.wanted], clearSelection);
  watch(({ order }) => order, () => (anchor = null));
}
