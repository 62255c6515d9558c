// The album in order. Only the rows in sight exist as elements.

import { $, clamp, el, onKeys, toast } from "../../static/dom.js";
import { makeDraggable } from "./drag.js";
import { addExample } from "./ends.js";
import { onLongPress } from "./gestures.js";
import { GAP, gridLayout } from "./layout.js";
import { markKeys, markName, markTiles, onMarks } from "./marks.js";
import { isRanked, peek, total } from "./order.js";
import { anchorAt, clearSelection, markSelection, selectUpTo, selected, toggleSelected } from "./selection.js";
import { state, thumbnailUrl, watch } from "../../static/server.js";
import { openViewer } from "./viewer.js";
import { ordinal, place } from "../../static/words.js";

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
    return el("button", { className: end, tabIndex: -1, "aria-keyshortcuts": end[0].toUpperCase(), title: `Add to the ${end} end`, onclick }, text);
  };
  const tile = el("div", { className: "tile", "data-position": position, role: "group" },
    el("img", { alt: "", draggable: false, decoding: "async", hidden: true }),
    el("span", { className: "place" }), endButton("low", "← Low"), endButton("high", "High →"),
    el("span", { className: "badges" }, el("span", { className: "mark" }), el("span", { className: "stack", title: "Open this stack" })));
  let touched = false;
  tile.onpointerdown = ({ pointerType }) => {
    touched = pointerType === "touch";
    tile.draggable = !touched; // a long press selects instead
  };
  onLongPress(tile, () => tile.photo && toggleSelected(tile.photo));
  tile.onclick = (event) => {
    if (!tile.photo) return;
    if (event.shiftKey) selectUpTo(position, position);
    else if (event.ctrlKey || event.metaKey || (touched && selected.size)) toggleSelected(tile.photo);
    else openViewer(tile.photo, { stack: event.target.matches(".stack") });
  };
  tile.onfocus = () => (cursor = position);
  makeDraggable(tile, () => tile.photo);
  return tile;
}

function fill(tile, photo) {
  tile.dataset.chosen = ["low", "high"].find((end) => state.draft[end].some(({ id }) => id === photo.id)) ?? "";
  tile.dataset.mark = markName(photo);
  tile.classList.toggle("selected", selected.has(photo.file));
  const stack = photo.stack > 1 ? photo.stack : "";
  const about = [photo.name, isRanked() && place(photo.percentile), stack && `stack of ${stack}`, markName(photo), selected.has(photo.file) && "selected"];
  tile.setAttribute("aria-label", about.filter(Boolean).join(", "));
  if (tile.photo === photo) return;
  tile.photo = photo;
  const [image, badge] = tile.children;
  const source = thumbnailUrl(photo);
  if (image.getAttribute("src") !== source) image.src = source;
  image.hidden = false;
  tile.title = photo.name;
  badge.textContent = isRanked() ? ordinal(photo.percentile) : "";
  tile.querySelector(".stack").textContent = stack;
}

function whyEmpty({ job, narrowing }) {
  if (narrowing.filtering) {
    const remedy = narrowing.wanted.text || narrowing.wanted.like ? "Loosen the cut-off, or remove a filter." : "Remove one to see more.";
    return narrowing.problem ?? `No photo passes these filters${job?.running ? " yet" : ""}. ${remedy}`;
  }
  return job?.running ? "Photos appear here as they are read. You can set up the two ends meanwhile." : (job?.error ?? "No photos to show here.");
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
    if (!tiles.has(position)) tiles.set(position, grid.appendChild(newTile(position)));
    const tile = tiles.get(position);
    tile.style.left = `${(position % layout.columns) * layout.pitch}px`;
    tile.style.top = `${Math.floor(position / layout.columns) * layout.pitch - shift}px`;
    tile.classList.toggle("row-start", position % layout.columns === 0);
    tile.tabIndex = position === tabStop ? 0 : -1;
    const photo = peek(position, drawSoon);
    if (photo) fill(tile, photo);
  }
  if (focused && !grid.contains(document.activeElement)) tiles.get(cursor)?.focus({ preventScroll: true });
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
  if (!$("#grid").offsetParent) return;
  cursor = clamp(position, 0, total() - 1);
  scrollGridTo(layout.scrollToReveal(cursor, scrolled()));
  drawGrid();
  tiles.get(cursor)?.focus({ preventScroll: true });
}

export function goTo(position, { mark: highlight = false } = {}) {
  scrollGridTo(layout.scrollFor(position));
  focusOn(position);
  const tile = tiles.get(cursor);
  if (!highlight || !tile) return;
  tile.classList.add("found");
  tile.onanimationend = () => tile.classList.remove("found");
}

function move(event, position) {
  const from = cursor;
  focusOn(position);
  if (!event.shiftKey) return;
  anchorAt(from);
  selectUpTo(cursor, from);
}

/** @param {HTMLElement} tile */
function inSight(tile) {
  const { top, bottom, height } = tile.getBoundingClientRect();
  return bottom - height / 4 > SCRUBBER_HEIGHT && top + height / 4 < window.innerHeight;
}

/** @param {import("./marks.js").Mark} value */
function markFromGrid(value) {
  const seen = [...tiles.values()].filter((tile) => tile.photo && inSight(tile));
  if (seen.some((tile) => selected.has(tile.photo.file))) return markSelection(value);
  if (selected.size) return toast("Nothing was marked: the selected photos are out of sight. Use the buttons below, or press Esc to select none.");
  const tile = tiles.get(cursor);
  if (!seen.includes(tile)) return focusOn(cursor);
  markTiles([tile.photo], value);
  focusOn(cursor + 1);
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
  onMarks(drawSoon);
  $("#grid").addEventListener("selected", drawSoon);
  window.addEventListener("scroll", drawSoon, { passive: true });
  window.addEventListener("resize", drawSoon);
  new ResizeObserver(drawSoon).observe($("#explore"));
  watch(({ order, count, draft, job }) => [order, count, draft.low, draft.high, job?.running], drawSoon);
}
