// The photos picked in the grid, to mark or export together. It holds only photos that have a tile.

import { $, onKeys, toast } from "../../static/dom.js";
import { markTiles } from "./marks.js";
import { group, photoAt } from "./order.js";
import { send, state, watch } from "../../static/server.js";
import { number } from "../../static/words.js";

// Their keys must fit in one request.
const MOST = 1500;
export const selected = new Map();
let anchor = null;
let pruning = Promise.resolve();

function draw() {
  if (!selected.size && $("#selection").contains(document.activeElement)) $('#grid [tabindex="0"]')?.focus({ preventScroll: true });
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
  const order = state.order;
  anchor = position;
  const photos = await Promise.all(Array.from({ length: steps + 1 }, (_, step) => photoAt(from + Math.sign(position - from) * step)));
  photos.filter(Boolean).forEach(add);
  draw();
  if (state.order !== order) pruneSelection();
}

export function anchorAt(position) {
  anchor = position;
}

export function clearSelection() {
  selected.clear();
  anchor = null;
  draw();
}

export function pruneSelection() {
  anchor = null;
  pruning = pruning.then(async () => {
    const files = [...selected.keys()];
    if (!files.length) return;
    const positions = state.album && !$("#album").hidden ? await send("positions", { files, group }) : null;
    for (const file of files) if (positions?.[file] === undefined) selected.delete(file);
    draw();
  });
}

/** @param {import("./marks.js").Mark} value */
export async function markSelection(value) {
  await pruning;
  if (selected.size) markTiles([...selected.values()], value);
}

export function startSelection() {
  onKeys($("#selection"), { Escape: ($("#selection-clear").onclick = clearSelection) });
  $("#selection-keep").onclick = () => markSelection(1);
  $("#selection-reject").onclick = () => markSelection(-1);
  $("#selection-unmark").onclick = () => markSelection(0);
  watch(({ album }) => album?.path, clearSelection);
  watch(({ order }) => order, pruneSelection);
}
