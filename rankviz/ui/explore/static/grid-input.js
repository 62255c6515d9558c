// What clicks and keys do in the grid.

import { $, onKeys, toast } from "../../static/dom.js";
import { addExample } from "./ends.js";
import { cursor, focusOn, layout, photoAtCursor, photosInSight } from "./grid.js";
import { markKeys, markTiles } from "./marks.js";
import { total } from "./order.js";
import { anchorAt, clearSelection, markSelection, selected, selectUpTo, toggleSelected } from "./selection.js";
import { openViewer } from "./viewer.js";

let touched = false;

/** @param {MouseEvent} event */
function openOrSelect({ target, shiftKey, ctrlKey, metaKey }) {
  if (!(target instanceof Element)) return;
  /** @type {Tile | null} */
  const tile = target.closest(".tile");
  if (!tile?.photo) return;
  const { photo } = tile;
  if (shiftKey) selectUpTo(photo.position, photo.position);
  else if (ctrlKey || metaKey || (touched && selected.size)) toggleSelected(photo);
  else openViewer(photo, { stack: target.matches(".stack") });
}

/**
 * @param {KeyboardEvent} event
 * @param {number} position
 */
function move(event, position) {
  const from = cursor;
  focusOn(position);
  if (!event.shiftKey) return;
  anchorAt(from);
  selectUpTo(cursor, from);
}

/** @param {Mark} value */
function markFromGrid(value) {
  const seen = photosInSight();
  if (seen.some(({ file }) => selected.has(file))) return markSelection(value);
  if (selected.size) return toast("Nothing was marked: the selected photos are out of sight. Use the buttons below, or press Esc to select none.");
  const photo = photoAtCursor();
  if (!photo || !seen.includes(photo)) return focusOn(cursor);
  markTiles([photo], value);
  focusOn(cursor + 1);
}

/** @param {(photo: Photo) => unknown} use */
const withPhoto = (use) => () => {
  const photo = photoAtCursor();
  if (photo) use(photo);
};

export function startGridInput() {
  $("#grid").addEventListener("pointerdown", ({ pointerType }) => {
    touched = pointerType === "touch";
  });
  $("#grid").addEventListener("click", openOrSelect);
  onKeys($("#grid"), {
    ArrowLeft: (event) => move(event, cursor - 1),
    ArrowRight: (event) => move(event, cursor + 1),
    ArrowUp: (event) => move(event, cursor - layout.columns),
    ArrowDown: (event) => move(event, cursor + layout.columns),
    PageUp: (event) => move(event, cursor - layout.columns * layout.rowsInView),
    PageDown: (event) => move(event, cursor + layout.columns * layout.rowsInView),
    Home: (event) => move(event, 0),
    End: (event) => move(event, total() - 1),
    Enter: withPhoto(openViewer),
    l: withPhoto((photo) => addExample("low", photo)),
    h: withPhoto((photo) => addExample("high", photo)),
    s: withPhoto((photo) => openViewer(photo, { stack: true })),
    " ": withPhoto(toggleSelected),
    Escape: clearSelection,
    ...markKeys(markFromGrid),
  });
}
