// The album in order. Only the rows in sight exist as elements.

import { $, clamp } from "../../static/dom.js";
import { scroller } from "../../static/frame.js";
import { state, watch } from "../../static/server.js";
import { GAP, gridLayout } from "./layout.js";
import { onMarks } from "./marks.js";
import { peek, total } from "./order.js";
import { fillTile, newTile } from "./tile.js";

const SCRUBBER_HEIGHT = 60;
const SIZE_KEY = "rankviz.tile-size";
/** @type {Map<number, Tile>} By position. */
const tiles = new Map();
/** @type {ReturnType<typeof gridLayout>} */
export let layout;
/** The position that the keys act on. */
export let cursor = 0;
let drawAwaited = false;

const scrolled = () => SCRUBBER_HEIGHT - $("#grid").getBoundingClientRect().top;

/** @param {number} offset */
const scrollGridTo = (offset) => scroller.scrollBy({ top: offset - scrolled(), behavior: "instant" });

/** @param {State} state */
function whyEmpty({ job, narrowing }) {
  if (narrowing?.picks.by_hand && !job?.running) return "No photo of your order is here: they are rejected, filtered out or gone.";
  if (narrowing?.filtering) {
    const remedy = narrowing.wanted.text ? "Try other words, or remove a filter." : "Remove one to see more.";
    return narrowing.problem ?? `No photo passes these filters${job?.running ? " yet" : ""}. ${remedy}`;
  }
  return job?.running ? "Photos appear here as they are read. You can set up the two ends meanwhile." : (job?.error ?? "No photos to show here.");
}

/** @param {number} position */
function addTile(position) {
  const tile = $("#grid").appendChild(newTile(position));
  tile.addEventListener("focus", () => {
    cursor = position;
  });
  tiles.set(position, tile);
  return tile;
}

export function drawGrid() {
  const grid = $("#grid");
  if (!state?.album || !grid.offsetParent) return;
  const count = total();
  $("#grid-empty").hidden = count > 0;
  $("#grid-empty").textContent = whyEmpty(state);
  const viewHeight = window.innerHeight - SCRUBBER_HEIGHT;
  layout = gridLayout({ count, width: grid.getBoundingClientRect().width, wantedTile: $("#tile-size").valueAsNumber, viewHeight });
  grid.style.height = `${layout.height}px`;
  grid.style.setProperty("--tile", `${layout.pitch - GAP}px`);

  const { first, end, shift } = layout.inSight(scrolled());
  const wanted = new Set(Array.from({ length: end - first }, (_, step) => first + step));
  // The focused tile outlasts scrolling and a shorter order, or the keys would stop working.
  const focused = grid.contains(document.activeElement);
  cursor = clamp(cursor, 0, count - 1);
  if (focused && count) wanted.add(cursor);
  for (const [position, tile] of tiles) {
    if (wanted.has(position)) continue;
    tiles.delete(position);
    tile.remove();
  }
  const tabStop = focused ? cursor : clamp(cursor, first, end - 1);
  for (const position of wanted) {
    const tile = tiles.get(position) ?? addTile(position);
    tile.style.left = `${(position % layout.columns) * layout.pitch}px`;
    tile.style.top = `${Math.floor(position / layout.columns) * layout.pitch - shift}px`;
    tile.classList.toggle("row-start", position % layout.columns === 0);
    tile.tabIndex = position === tabStop ? 0 : -1;
    const photo = peek(position, drawSoon);
    if (photo) fillTile(tile, photo);
  }
  if (focused && !grid.contains(document.activeElement)) tiles.get(cursor)?.focus({ preventScroll: true });
  const fraction = layout.range ? clamp(scrolled() / layout.range, 0, 1) : cursor / Math.max(count - 1, 1);
  grid.dispatchEvent(new CustomEvent("moved", { detail: Math.min(fraction, 1) }));
}

function drawSoon() {
  if (drawAwaited) return;
  drawAwaited = true;
  requestAnimationFrame(() => {
    drawAwaited = false;
    drawGrid();
  });
}

/** @param {number} fraction */
export function scrubTo(fraction) {
  cursor = Math.round(fraction * Math.max(total() - 1, 0));
  scrollGridTo(fraction * layout.range);
  drawSoon();
}

/** @param {number} position */
export function focusOn(position) {
  if (!$("#grid").offsetParent) return;
  cursor = clamp(position, 0, total() - 1);
  scrollGridTo(layout.scrollToReveal(cursor, scrolled()));
  drawGrid();
  tiles.get(cursor)?.focus({ preventScroll: true });
}

/** @param {number} position */
export function goTo(position, { mark: highlight = false } = {}) {
  scrollGridTo(layout.scrollFor(position));
  focusOn(position);
  const tile = tiles.get(cursor);
  if (!highlight || !tile) return;
  tile.classList.add("found");
  tile.addEventListener("animationend", () => tile.classList.remove("found"), { once: true });
}

/** @param {Tile} tile */
function inSight(tile) {
  const { top, bottom, height } = tile.getBoundingClientRect();
  return bottom - height / 4 > SCRUBBER_HEIGHT && top + height / 4 < window.innerHeight;
}

export const photosInSight = () => [...tiles.values()].filter(inSight).flatMap((tile) => tile.photo ?? []);
export const photoAtCursor = () => tiles.get(cursor)?.photo;

export function startGrid() {
  const size = $("#tile-size");
  size.value = "160";
  size.addEventListener("input", drawSoon);
  try {
    size.value = localStorage.getItem(SIZE_KEY) ?? size.value;
    size.addEventListener("input", () => localStorage.setItem(SIZE_KEY, size.value));
  } catch {
    // A browser that refuses a frame its cookie may refuse it storage too.
  }
  onMarks(drawSoon);
  $("#grid").addEventListener("selected", drawSoon);
  scroller.addEventListener("scroll", drawSoon, { passive: true });
  window.addEventListener("resize", drawSoon);
  new ResizeObserver(drawSoon).observe($("#explore"));
  watch(({ order, count, draft, job }) => [order, count, draft.low, draft.high, job?.running], drawSoon);
}
