// The album in order. Only the rows in sight exist as elements.

import { $, clamp, el, onKeys } from "./dom.js";
import { makeDraggable } from "./drag.js";
import { addExample } from "./ends.js";
import { GAP, gridLayout } from "./layout.js";
import { isRanked, peek, total } from "./order.js";
import { state, thumbnailUrl, watch } from "./server.js";
import { openViewer } from "./viewer.js";
import { ordinal, place } from "./words.js";

const SCRUBBER_HEIGHT = 60;
const SIZE_KEY = "rankviz.tile-size";
const tiles = new Map();
let layout;
let cursor = 0;
let frame = null;

const scrolled = () => SCRUBBER_HEIGHT - $("#grid").getBoundingClientRect().top;
const scrollGridTo = (offset) => window.scrollBy({ top: offset - scrolled(), behavior: "instant" });

function newTile(position) {
  const endButton = (end, text) => {
    const onclick = (event) => {
      event.stopPropagation();
      if (tile.photo) addExample(end, tile.photo);
    };
    return el("button", { className: end, tabIndex: -1, title: `Add to the ${end} end`, onclick }, text);
  };
  const tile = el("div", { className: "tile", "data-position": position, role: "group" },
    el("img", { alt: "", draggable: false, decoding: "async", hidden: true }),
    el("span", { className: "place" }), endButton("low", "← Low"), endButton("high", "High →"));
  tile.onclick = () => tile.photo && openViewer(tile.photo);
  tile.onfocus = () => (cursor = position);
  makeDraggable(tile, () => tile.photo);
  return tile;
}

function fill(tile, photo) {
  tile.dataset.chosen = ["low", "high"].find((end) => state.draft[end].some(({ id }) => id === photo.id)) ?? "";
  if (tile.photo === photo) return;
  tile.photo = photo;
  const [image, badge] = tile.children;
  const source = thumbnailUrl(photo);
  if (image.getAttribute("src") !== source) image.src = source;
  image.hidden = false;
  tile.title = photo.name;
  badge.textContent = isRanked() ? ordinal(photo.percentile) : "";
  tile.setAttribute("aria-label", isRanked() ? `${photo.name}, ${place(photo.percentile)}` : photo.name);
}

export function drawGrid() {
  const grid = $("#grid");
  if (!state?.album || !grid.offsetParent) return;
  const count = total();
  $("#grid-empty").hidden = count > 0;
  $("#grid-empty").textContent = state.job?.running
    ? "Photos appear here as they are read. You can set up the two ends meanwhile."
    : (state.job?.error ?? "No photos to show here.");
  const viewHeight = window.innerHeight - SCRUBBER_HEIGHT;
  layout = gridLayout({ count, width: grid.getBoundingClientRect().width, wantedTile: $("#tile-size").valueAsNumber, viewHeight });
  grid.style.height = `${layout.height}px`;
  grid.style.setProperty("--tile", `${layout.pitch - GAP}px`);

  const { first, end, shift } = layout.inSight(scrolled());
  for (const [position, tile] of tiles) {
    if (position >= first && position < end) continue;
    tiles.delete(position);
    tile.remove();
  }
  const tabStop = clamp(cursor, first, end - 1);
  for (let position = first; position < end; position++) {
    if (!tiles.has(position)) tiles.set(position, grid.appendChild(newTile(position)));
    const tile = tiles.get(position);
    tile.style.left = `${(position % layout.columns) * layout.pitch}px`;
    tile.style.top = `${Math.floor(position / layout.columns) * layout.pitch - shift}px`;
    tile.classList.toggle("row-start", position % layout.columns === 0);
    tile.tabIndex = position === tabStop ? 0 : -1;
    const photo = peek(position, drawSoon);
    if (photo) fill(tile, photo);
  }
  const fraction = layout.range ? clamp(scrolled() / layout.range, 0, 1) : cursor / Math.max(count - 1, 1);
  grid.dispatchEvent(new CustomEvent("moved", { detail: Math.min(fraction, 1) }));
}

function drawSoon() {
  frame ??= requestAnimationFrame(() => {
    frame = null;
    drawGrid();
  });
}

export function scrubTo(fraction) {
  cursor = Math.round(fraction * Math.max(total() - 1, 0));
  scrollGridTo(fraction * layout.range);
  drawSoon();
}

export function focusOn(position) {
  cursor = clamp(position, 0, total() - 1);
  scrollGridTo(layout.scrollToReveal(cursor, scrolled()));
  drawGrid();
  tiles.get(cursor)?.focus({ preventScroll: true });
}

export function goTo(position, { mark = false } = {}) {
  scrollGridTo(layout.scrollFor(position));
  focusOn(position);
  const tile = tiles.get(cursor);
  if (!mark || !tile) return;
  tile.classList.add("found");
  tile.onanimationend = () => tile.classList.remove("found");
}

export function startGrid() {
  const size = $("#tile-size");
  size.value = localStorage.getItem(SIZE_KEY) ?? 160;
  size.oninput = () => {
    localStorage.setItem(SIZE_KEY, size.value);
    drawSoon();
  };
  const withPhoto = (use) => () => tiles.get(cursor)?.photo && use(tiles.get(cursor).photo);
  onKeys($("#grid"), {
    ArrowLeft: () => focusOn(cursor - 1),
    ArrowRight: () => focusOn(cursor + 1),
    ArrowUp: () => focusOn(cursor - layout.columns),
    ArrowDown: () => focusOn(cursor + layout.columns),
    PageUp: () => focusOn(cursor - layout.columns * layout.rowsInView),
    PageDown: () => focusOn(cursor + layout.columns * layout.rowsInView),
    Home: () => focusOn(0),
    End: () => focusOn(total() - 1),
    Enter: withPhoto(openViewer),
    l: withPhoto((photo) => addExample("low", photo)),
    h: withPhoto((photo) => addExample("high", photo)),
  });
  window.addEventListener("scroll", drawSoon, { passive: true });
  window.addEventListener("resize", drawSoon);
  new ResizeObserver(drawSoon).observe($("#explore"));
  watch(({ order, count, draft, job }) => [order, count, draft.low, draft.high, job?.running], drawSoon);
}
