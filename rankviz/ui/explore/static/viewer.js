// The large view: one photo, its faces, its stack, its mark, and the photos most like it.

import { drawReasons } from "./blend.js";
import { $, $$, el, onClick, onKeys, toast } from "../../static/dom.js";
import { addExample } from "./ends.js";
import { drawFaces, startFaces } from "./faces.js";
import { onSwipe } from "./gestures.js";
import { focusOn } from "./grid.js";
import { canUndoMark, markKeys, markName, markOf, markPhoto, onMarks, undoMark } from "./marks.js";
import { narrow, showNarrowPanel } from "./narrow.js";
import { group, isRanked, photoAt, total } from "./order.js";
import { GLANCE_MS } from "./pacing.js";
import { ask, largeUrl, state, thumbnailUrl, watch } from "../../static/server.js";
import { PERCENTILES, placePhoto } from "./placing.js";
import { estimate, number, ordinal, place } from "../../static/words.js";
import { drawZoom, isZoomed, panByKey, setZoom } from "./zoom.js";

const GONE = "This photo is no longer in the album.";
/** @type {Photo & {gone?: boolean}} */
let shown;
let shownSince = 0;
/** @type {number | null} Where the arrows go on from. Halfway between two positions, once its photo has left the order. */
let cursor = null;
let stackWanted = false;
/** @type {Photo[]} The photos of the open stack. */
let stack = [];
/** @type {Promise<unknown>} */
let turns = Promise.resolve();
let axisStepOnOpening = 0;
let askingDate = false;

/**
 * Moves and marks wait their turn, so that each starts from the photo that the one before it moved on to.
 * @param {() => unknown} work
 */
export function inTurn(work) {
  turns = turns.then(work).catch(reportError);
}

export const axisChangedInViewer = () => state.draft.step > axisStepOnOpening;
const placeInStack = () => stack.findIndex(({ file }) => file === shown.file);

/**
 * @param {string} selector
 * @param {boolean} needed
 */
function offer(selector, needed) {
  $(selector).classList.toggle("vacant", !needed);
}

function drawCaption() {
  const parts = shown.position === null ? [] : [`${number(shown.position + 1)} of ${number(total())}`];
  if (shown.percentile !== null) parts.unshift(place(shown.percentile));
  if (shown.estimate !== null) parts.unshift(`The model estimates ${state.draft.unit} ${estimate(shown.estimate)}`);
  if (shown.age) parts.unshift(shown.age.text);
  if (stack.length) parts.push(`frame ${placeInStack() + 1} of ${stack.length}`);
  $("#viewer-name").textContent = $("#viewer-image").alt = shown.name;
  $("#viewer-place").textContent = shown.gone ? GONE : parts.join(" · ");
  offer("#viewer-move", isRanked() && !state.draft.parts.length);
  offer("#viewer-previous", cursor !== null);
  offer("#viewer-next", cursor !== null);
}

/** @param {Photo} photo */
function drawPicture(photo) {
  // The thumbnail is in the browser's cache, and stands in while the photo is decoded.
  $("#viewer-image").src = thumbnailUrl({ id: photo.id });
  const large = el("img", { src: largeUrl(photo) });
  large.addEventListener("load", () => {
    if (shown.id === photo.id) $("#viewer-image").src = large.src;
  });
}

/** @param {Photo} photo */
async function drawSimilar(photo) {
  if ($("#similar").hidden) return;
  const others = await ask(`similar/${photo.id}`);
  if (!others || shown !== photo) return;
  $("#similar").replaceChildren(
    ...others.map((other) =>
      el("button", { title: other.name, onclick: () => inTurn(() => follow(other)) }, el("img", { src: thumbnailUrl({ id: other.id }), alt: other.name })),
    ),
  );
}

/** One question at a time: while a large album is indexed, each answer works out all its dates again. */
async function drawDate() {
  if (askingDate) return;
  askingDate = true;
  const { file } = shown;
  const date = await ask("date", { file }).finally(() => (askingDate = false));
  if (shown.file !== file) return void drawDate();
  $("#viewer-date").textContent = date ?? "";
  $("#viewer-date").style.visibility = "";
}

function drawMarks() {
  if (!$("#viewer").open) return;
  $("#viewer-keep").setAttribute("aria-pressed", markOf(shown) > 0);
  $("#viewer-reject").setAttribute("aria-pressed", markOf(shown) < 0);
  $("#viewer-undo").disabled = !canUndoMark();
  const thumbs = $$("#stack button");
  stack.forEach((photo, at) => {
    const [thumb, current] = [thumbs[at], photo.file === shown.file];
    thumb.dataset.mark = markName(photo);
    thumb.ariaCurrent = String(current);
    thumb.tabIndex = current ? 0 : -1;
  });
}

function drawPlace() {
  offer("#viewer-stack", (shown.stack ?? 1) > 1);
  $("#viewer-stack").setAttribute("aria-pressed", stackWanted);
  $("#viewer-stack span").textContent = `Stack of ${shown.stack ?? 1}`;
  drawCaption();
  drawMarks();
  $('#stack [aria-current="true"]')?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** @param {Photo[]} photos */
function setStack(photos) {
  stack = photos;
  $("#stack").hidden = !stack.length;
  $("#stack").replaceChildren(
    ...stack.map((photo) =>
      el("button", { className: "thumb", title: photo.name, onclick: () => inTurn(() => show(photo)) },
        el("img", { src: thumbnailUrl({ id: photo.id }), alt: photo.name }), el("span", { className: "mark" })),
    ),
  );
  drawPlace();
}

async function loadStack() {
  const photo = shown;
  if (stackWanted && stack.includes(photo)) return drawPlace();
  // Frames stay in the order that the user is going through. A new stack starts with the photo on screen,
  // so that marking one after another passes over none.
  const known = placeInStack() < 0 ? [photo] : stack;
  const wanted = stackWanted && (photo.stack ?? 1) > 1;
  setStack(wanted && known === stack ? stack : []);
  /** @type {Photo[] | null} */
  const under = wanted ? await ask("stack", { position: photo.position, group }) : null;
  if (!under || shown !== photo) return;
  const frames = new Map([...under, photo].map((frame) => [frame.file, frame]));
  setStack([...new Set([...known, ...under].flatMap(({ file }) => frames.get(file) ?? []))]);
}

function toggleStack() {
  stackWanted = !stack.length;
  return loadStack();
}

/** @param {number} by */
async function stepInOrder(by) {
  if (cursor === null) return;
  const position = by > 0 ? Math.floor(cursor) + 1 : Math.min(Math.ceil(cursor), total()) - 1;
  const photo = position >= 0 && position < total() && (await photoAt(position));
  if (photo) await show(photo);
}

/** @param {number} by */
function step(by) {
  if (!stack.length) return stepInOrder(by);
  const next = stack[placeInStack() + by];
  return next ? show(next) : toast(`This is the stack’s ${by > 0 ? "last" : "first"} frame. Close the stack to move on.`);
}

/** @param {Mark} value */
function markAndMoveOn(value) {
  const asked = performance.now();
  inTurn(() => {
    if (shownSince > asked + GLANCE_MS) return; // meant for a photo that was slow to come, and was not seen
    if (shown.gone) return toast(GONE);
    markPhoto(shown, value);
    const next = stack[placeInStack() + 1];
    return next ? show(next) : stepInOrder(1);
  });
}

/** Goes back to the photo, or says what was undone where that cannot be seen. */
export async function takeBackMark() {
  const undone = await undoMark();
  if (!undone) return;
  const photo = stack.find(({ file }) => file === undone.photo.file) ?? (await ask("locate", { ...undone.photo, group }));
  const viewing = $("#viewer").open;
  if (!photo || !viewing || undone.count > 1) toast(`Undid the ${undone.count > 1 ? `marks of ${number(undone.count)} photos` : "last mark"}.`);
  if (photo && viewing) await show(photo);
  else if (photo && photo.position !== null) focusOn(photo.position);
}

function showOnlyLike() {
  narrow({ like: shown.id });
  showNarrowPanel(true);
  leaveForNarrowedAlbum();
}

function leaveForNarrowedAlbum() {
  cursor = null;
  $("#viewer").close();
  $("#narrow").focus();
}

function leave() {
  if ($("#viewer").open) return; // opened again before this event came
  setZoom(false);
  stack = [];
  inTurn(() => $("#viewer").open || cursor === null || focusOn(Math.ceil(cursor)));
}

/** @param {number} position */
async function prepare(position) {
  const photo = position < total() && (await photoAt(position));
  if (photo) el("img", { src: thumbnailUrl({ id: photo.id }) });
}

/** @param {Photo & {gone?: boolean}} photo */
function show(photo) {
  if (photo.id !== shown?.id) {
    drawPicture(photo);
    drawZoom(photo);
    $("#viewer-date").style.visibility = "hidden"; // it keeps its room, so the caption stays still
    shownSince = performance.now();
  }
  shown = photo;
  cursor = photo.position ?? cursor;
  if (photo.position !== null) prepare(photo.position + 1);
  drawDate();
  drawFaces(photo);
  drawReasons(photo);
  if (!photo.gone) drawSimilar(photo);
  return loadStack();
}

function toggleSimilar() {
  $("#similar").hidden = !$("#similar").hidden;
  $("#viewer-similar").setAttribute("aria-pressed", !$("#similar").hidden);
  drawSimilar(shown);
}

/**
 * Shows a photo as the album has it now: it may have moved, been renamed or gone.
 * @param {Photo} photo
 */
async function follow(photo) {
  const found = await ask("locate", { file: photo.file, id: photo.id, group });
  const now = found ?? { ...photo, position: null, percentile: null, estimate: null, stack: 1, gone: true };
  if (photo === shown && photo.position !== null && now.position === null) cursor = photo.position - 0.5;
  await show(now);
}

function followOrder() {
  if ($("#viewer").open) inTurn(() => follow(shown));
}

/** @param {Photo} photo */
export function openViewer(photo, { stack: withStack = false } = {}) {
  [stackWanted, stack, cursor, axisStepOnOpening] = [withStack, [], null, state.draft.step];
  $("#viewer").showModal();
  $("#viewer").focus();
  const showing = show(photo);
  inTurn(() => showing);
}

export function startViewer() {
  const image = $("#viewer-image");
  image.addEventListener("load", () => $("#viewer-frame").style.setProperty("--shape", String(image.naturalWidth / image.naturalHeight)));
  const move = $("#viewer-move");
  move.append(new Option("Belongs at…", ""), ...PERCENTILES.map((value) => new Option(`${ordinal(value)} percentile`, String(value))));
  move.addEventListener("change", () => {
    placePhoto(shown, Number(move.value));
    move.value = "";
    $("#viewer").focus();
  });
  $("#viewer-previous").addEventListener("click", () => inTurn(() => step(-1)));
  $("#viewer-next").addEventListener("click", () => inTurn(() => step(1)));
  onSwipe($("#viewer .fit"), (by) => isZoomed() || inTurn(() => step(by)));
  $("#viewer-keep").addEventListener("click", () => markAndMoveOn(1));
  $("#viewer-reject").addEventListener("click", () => markAndMoveOn(-1));
  $("#viewer-unmark").addEventListener("click", () => markAndMoveOn(0));
  $("#viewer-undo").addEventListener("click", () => inTurn(takeBackMark));
  $("#viewer-like").addEventListener("click", showOnlyLike);
  /** @type {(right: number, down: number) => (event: KeyboardEvent) => void} */
  const arrow = (right, down) => (event) => {
    if (event.shiftKey && isZoomed()) panByKey(right, down);
    else inTurn(() => (right || stack.length) && step(right + down));
  };
  const keys = {
    ArrowLeft: arrow(-1, 0),
    ArrowRight: arrow(1, 0),
    ArrowUp: arrow(0, -1),
    ArrowDown: arrow(0, 1),
    ...markKeys(markAndMoveOn),
    z: onClick("#viewer-zoom", () => setZoom()),
    s: onClick("#viewer-stack", () => inTurn(toggleStack)),
    l: onClick("#viewer-low", () => addExample("low", shown)),
    h: onClick("#viewer-high", () => addExample("high", shown)),
    m: onClick("#viewer-similar", toggleSimilar),
  };
  $("#viewer").tabIndex = -1;
  onKeys($("#viewer"), keys);
  $("#viewer").addEventListener("close", leave);
  startFaces(leaveForNarrowedAlbum);
  onMarks(drawMarks);
  watch(({ album }) => album?.path, () => $("#viewer").close());
  watch(({ order }) => order, followOrder);
}
