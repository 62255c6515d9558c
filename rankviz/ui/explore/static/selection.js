// The photos picked in the grid, to mark or export together. It holds only photos that have a tile.

import { $, onClick, onKeys, toast } from "../../static/dom.js";
import { markTiles } from "./marks.js";
import { group, photoAt } from "./order.js";
import { send, state, watch } from "../../static/server.js";
import { number } from "../../static/words.js";

// Their keys must fit in one request.
const MOST = 1500;
/** @type {Map<string, Photo>} By file. */
export const selected = new Map();
/** @type {number | null} */
let anchor = null;
let pruning = Promise.resolve();

function draw() {
  if (!selected.size && $("#selection").contains(document.activeElement)) $('#grid [tabindex="0"]')?.focus({ preventScroll: true });
  $("#selection").hidden = !selected.size;
  $("#selection-arrange").disabled = selected.size < 2 || group === "faceless";
  $("#selection-count").textContent = `${number(selected.size)} selected`;
  $("#grid").dispatchEvent(new Event("selected"));
}

/** @param {Photo} photo */
function add(photo) {
  if (selected.size < MOST) selected.set(photo.file, photo);
  else toast(`Up to ${number(MOST)} photos can be selected. For more, export a range.`);
}

/** @param {Photo} photo */
export function toggleSelected(photo) {
  if (!selected.delete(photo.file)) add(photo);
  anchor = photo.position;
  draw();
}

/**
 * From the photo picked last, or else from `start`.
 * @param {number} position
 * @param {number} start
 */
export async function selectUpTo(position, start) {
  const from = anchor ?? start;
  const steps = Math.min(Math.abs(position - from), MOST);
  const order = state.order;
  anchor = position;
  const photos = await Promise.all(Array.from({ length: steps + 1 }, (_, step) => photoAt(from + Math.sign(position - from) * step)));
  for (const photo of photos) if (photo) add(photo);
  draw();
  if (state.order !== order) pruneSelection();
}

/** @param {number} position */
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

/** @param {Mark} value */
export async function markSelection(value) {
  await pruning;
  if (selected.size) markTiles([...selected.values()], value);
}

export function startSelection() {
  onKeys($("#selection"), { Escape: onClick("#selection-clear", clearSelection) });
  $("#selection-keep").addEventListener("click", () => markSelection(1));
  $("#selection-reject").addEventListener("click", () => markSelection(-1));
  $("#selection-unmark").addEventListener("click", () => markSelection(0));
  watch(({ album }) => album?.path, clearSelection);
  watch(({ order }) => order, pruneSelection);
}
