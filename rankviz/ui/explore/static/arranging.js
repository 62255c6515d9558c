// Moving and swapping the photos of a chosen set, by drag, keys and touch.

import { $, $$, clamp, onKeys } from "../../static/dom.js";
import { acceptDrops } from "./drag.js";
import { scroller } from "../../static/frame.js";
import { cursor, focusOn } from "./grid.js";
import { photoAt, total } from "./order.js";
import { isArranging, movePick } from "./placing.js";
import { act } from "../../static/server.js";
import { inTurn } from "./viewer.js";

const EDGE_PIXELS = 70;
const SCROLL_PIXELS = 10;

/** @type {(node: EventTarget | null) => Tile | null} */
const tileOf = (node) => (node instanceof Element ? node.closest(".tile") : null);

/** @param {Tile | null} target */
function aimAt(target) {
  for (const tile of $$("#grid .target")) tile.classList.remove("target");
  target?.classList.add("target");
}

/**
 * @param {Photo} photo
 * @param {EventTarget | null} node
 */
function dropOn(photo, node) {
  aimAt(null);
  const target = tileOf(node)?.photo;
  if (isArranging() && target) movePick(photo, target.position);
}

/** @param {PointerEvent} start */
function dragByGrip(start) {
  const tile = tileOf(start.target);
  if (!tile?.photo || start.pointerType === "mouse" || !(start.target instanceof Element && start.target.closest(".grip"))) return;
  const [photo, ended] = [tile.photo, new AbortController()];
  let at = start;
  const under = () => document.elementFromPoint(at.clientX, at.clientY);
  function follow() {
    if (ended.signal.aborted) return;
    const edge = Number(at.clientY > window.innerHeight - EDGE_PIXELS) - Number(at.clientY < EDGE_PIXELS);
    if (at !== start) scroller.scrollBy({ top: SCROLL_PIXELS * edge, behavior: "instant" });
    aimAt(tileOf(under()));
    requestAnimationFrame(follow);
  }
  /** @param {PointerEvent} event */
  function end({ type }) {
    ended.abort();
    tile?.classList.remove("lifted");
    dropOn(photo, type === "pointerup" ? under() : null);
  }
  start.stopPropagation(); // it is no long press
  tile.focus({ preventScroll: true }); // which keeps the tile while it is scrolled out of sight
  tile.classList.add("lifted");
  document.addEventListener("pointermove", (event) => (at = event), { signal: ended.signal });
  document.addEventListener("pointerup", end, { signal: ended.signal });
  document.addEventListener("pointercancel", end, { signal: ended.signal });
  follow();
}

/**
 * Keys wait their turn, so that a held one carries one photo all the way.
 * @param {(photo: PlacedPhoto) => Promise<unknown>} use
 */
const atCursor = (use) => () =>
  inTurn(async () => {
    const photo = isArranging() && (await photoAt(cursor));
    if (photo) await use(photo);
  });

/** @param {number} by */
const shift = (by) =>
  atCursor(async (photo) => {
    const position = clamp(photo.position + by, 0, total() - 1);
    if (await movePick(photo, position)) focusOn(position);
  });

/** @param {Photo} photo */
const swap = ({ file }) => act("swap_pick", { file });

/** @param {MouseEvent} event */
function onToolClick(event) {
  const tool = event.target instanceof Element && event.target.closest(".grip, .swap");
  const photo = tool && tileOf(tool)?.photo;
  if (!photo) return;
  event.stopPropagation();
  if (tool.matches(".swap")) swap(photo);
}

export function startArranging() {
  const grid = $("#grid");
  acceptDrops(grid, { onHover: ({ target }) => isArranging() && aimAt(tileOf(target)), onPhoto: (photo, { target }) => dropOn(photo, target) });
  document.addEventListener("dragend", () => aimAt(null));
  grid.addEventListener("pointerdown", dragByGrip, true);
  // Or the browser takes a quick drag for a fling, and drops the next tap.
  grid.addEventListener("touchmove", (event) => $("#grid .lifted") && event.preventDefault(), { passive: false });
  grid.addEventListener("click", onToolClick, true);
  onKeys(grid, { ",": shift(-1), ".": shift(1), r: atCursor(swap) });
}
