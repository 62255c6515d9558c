// One photo of the grid.

import { el, within } from "../../static/dom.js";
import { state, thumbnailUrl } from "../../static/server.js";
import { ordinal, place } from "../../static/words.js";
import { makeDraggable } from "./drag.js";
import { addExample, ENDS } from "./ends.js";
import { onLongPress } from "./gestures.js";
import { markName } from "./marks.js";
import { isRanked } from "./order.js";
import { selected, toggleSelected } from "./selection.js";

/** @param {number} position */
export function newTile(position) {
  /** @type {(end: End, text: string) => HTMLElement} */
  const endButton = (end, text) => {
    /** @param {Event} event */
    const onclick = (event) => {
      event.stopPropagation();
      if (tile.photo) addExample(end, tile.photo);
    };
    return el("button", { className: end, tabIndex: -1, "aria-keyshortcuts": end[0].toUpperCase(), title: `Add to the ${end} end`, onclick }, text);
  };
  /** @type {Tile} */
  const tile = el("div", { className: "tile", "data-position": position, role: "group" },
    el("img", { alt: "", draggable: false, decoding: "async", hidden: true }),
    el("span", { className: "place" }), endButton("low", "← Low"), endButton("high", "High →"),
    el("span", { className: "tool grip", title: "Drag to move it", ariaHidden: "true" }, "⠿"),
    el("span", { className: "tool swap", title: "Swap it for its runner-up (R)" }, "⇄"),
    el("span", { className: "badges" }, el("span", { className: "mark" }), el("span", { className: "stack", title: "Open this stack" })));
  tile.addEventListener("pointerdown", ({ pointerType }) => {
    tile.draggable = pointerType !== "touch"; // a long press selects instead
  });
  onLongPress(tile, () => tile.photo && toggleSelected(tile.photo));
  makeDraggable(tile, () => tile.photo);
  return tile;
}

/**
 * @param {Tile} tile
 * @param {PlacedPhoto} photo
 */
export function fillTile(tile, photo) {
  tile.dataset.chosen = ENDS.find((end) => state.draft[end].some(({ id }) => id === photo.id)) ?? "";
  tile.dataset.mark = markName(photo);
  tile.classList.toggle("selected", selected.has(photo.file));
  const stack = (photo.stack ?? 1) > 1 ? String(photo.stack) : "";
  const percentile = isRanked() ? photo.percentile : null;
  const about = [photo.name, photo.age?.text, percentile !== null && place(percentile), stack && `stack of ${stack}`, markName(photo), selected.has(photo.file) && "selected"];
  tile.setAttribute("aria-label", about.filter(Boolean).join(", "));
  if (tile.photo === photo) return;
  tile.photo = photo;
  const [image, badge] = [within(tile, "img"), within(tile, ".place")];
  const source = thumbnailUrl(photo);
  if (image.getAttribute("src") !== source) image.src = source;
  image.hidden = false;
  tile.title = photo.name;
  badge.textContent = photo.age?.label ?? (percentile === null ? "" : ordinal(percentile));
  within(tile, ".stack").textContent = stack;
}
