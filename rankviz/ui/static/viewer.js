// The large view: one photo, its faces, its stack, its mark, and the photos most like it.

import { $, el, onKeys } from "./dom.js";
import { addExample } from "./ends.js";
import { focusOn } from "./grid.js";
import { MARK_KEYS, canUndoMark, mark, markName, markOf, onMarks, undoMark } from "./marks.js";
import { narrow, showNarrowPanel } from "./narrow.js";
import { group, isRanked, photoAt, total } from "./order.js";
import { act, ask, largeUrl, state, thumbnailUrl, watch } from "./server.js";
import { PERCENTILES, placePhoto } from "./strip.js";
import { estimate, number, ordinal, place } from "./words.js";
import { drawZoom, isZoomed, panByKey, setZoom } from "./zoom.js";

let shown = null;
// Where the arrow keys go on from. It runs ahead of `shown` while a photo is fetched.
let cursor = 0;
let stackWanted = false;
let stack = []; // the photos of the open stack
// Marks wait their turn, so that each lands on the photo that the one before it moved on to.
let moving = Promise.resolve();

function drawCaption() {
  const placed = shown.position !== null;
  const parts = placed ? [`${number(shown.position + 1)} of ${number(total())}`] : [];
  if (shown.percentile !== null) parts.unshift(place(shown.percentile));
  if (shown.estimate !== null) parts.unshift(`The model estimates ${state.draft.unit} ${estimate(shown.estimate)}`);
  $("#viewer-name").textContent = $("#viewer-image").alt = shown.name;
  $("#viewer-place").textContent = parts.join(" · ");
  $("#viewer-move").hidden = !isRanked();
}

function drawPicture(photo) {
  // The thumbnail is in the browser's cache, and stands in while the photo is decoded.
  $("#viewer-image").src = thumbnailUrl({ id: photo.id });
  const large = el("img", { src: largeUrl(photo) });
  large.onload = () => shown.id === photo.id && ($("#viewer-image").src = large.src);
}

async function drawFaces(photo) {
  $("#viewer-faces").replaceChildren();
  if (state.draft.view !== "faces") return;
  const boxes = await ask(`faces/${photo.id}`);
  if (!boxes || shown !== photo) return;
  $("#viewer-faces").replaceChildren(
    ...boxes.map(([left, top, right, bottom], face) => {
      const title = `Score this photo by face ${face + 1}`;
      const onclick = () => act("choose_face", { id: photo.id, face });
      const box = el("button", { className: "face", title, "aria-pressed": face === photo.face, onclick });
      const percent = (fraction) => `${100 * fraction}%`;
      Object.assign(box.style, { left: percent(left), top: percent(top), width: percent(right - left), height: percent(bottom - top) });
      return box;
    }),
  );
}

async function drawSimilar(photo) {
  if ($("#similar").hidden) return;
  const others = await ask(`similar/${photo.id}`);
  if (!others || shown !== photo) return;
  $("#similar").replaceChildren(
    ...others.map((other) =>
      el("button", { title: other.name, onclick: () => locate(other) }, el("img", { src: thumbnailUrl({ id: other.id }), alt: other.name })),
    ),
  );
}

function drawMarks() {
  if (!shown) return;
  $("#viewer-keep").setAttribute("aria-pressed", markOf(shown) > 0);
  $("#viewer-reject").setAttribute("aria-pressed", markOf(shown) < 0);
  if (!canUndoMark() && document.activeElement === $("#viewer-undo")) $("#viewer").focus();
  $("#viewer-undo").disabled = !canUndoMark();
  $("#viewer-stack").hidden = !(shown.stack > 1);
  $("#viewer-stack").setAttribute("aria-pressed", stackWanted);
  $("#viewer-stack span").textContent = `Stack of ${shown.stack}`;
  $("#stack").hidden = !stack.length;
  if (document.activeElement.closest("#stack")) $("#viewer").focus();
  $("#stack").replaceChildren(
    ...stack.map((photo) =>
      el("button", { className: "thumb", title: photo.name, "data-mark": markName(photo), "aria-current": photo.name === shown.name, onclick: () => show(photo) },
        el("img", { src: thumbnailUrl({ id: photo.id }), alt: photo.name }), el("span", { className: "mark" })),
    ),
  );
  $('#stack [aria-current="true"]')?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

async function loadStack(photo) {
  if (stackWanted && stack.includes(photo)) return;
  stack = [];
  drawMarks();
  const under = stackWanted && photo.stack > 1 ? await ask("stack", { position: photo.position }) : null;
  if (!under || shown !== photo || !stackWanted) return;
  // The photo on screen comes first, so that marking one after another passes over none.
  const others = under.filter(({ name }) => name !== photo.name).map((other) => ({ ...other, stack: photo.stack }));
  stack = [photo, ...others];
  drawMarks();
}

function toggleStack() {
  stackWanted = !stackWanted;
  return loadStack(shown);
}

function stepInStack(by) {
  const next = stack.includes(shown) && stack[stack.indexOf(shown) + by];
  return next && show(next);
}

function markAndMoveOn(value) {
  moving = moving.then(() => {
    mark([shown], value);
    return stepInStack(1) || step(1);
  });
}

export function takeBackMark() {
  moving = moving.then(async () => {
    const photo = undoMark();
    if (!photo) return;
    const found = group === "order" ? await ask("position", { file: photo.file }) : null;
    const now = stack.includes(photo) ? photo : (found ?? photo);
    if ($("#viewer").open) await show(now);
    else if (now.position !== null) focusOn(now.position);
  });
}

function showOnlyLike() {
  narrow({ like: shown.id });
  cursor = null;
  $("#viewer").close();
  showNarrowPanel(true);
}

function leave() {
  setZoom(false);
  if (cursor !== null) return focusOn(cursor);
  $("#narrow").focus();
}

function show(photo) {
  if (photo.id !== shown?.id) {
    drawPicture(photo);
    drawZoom(photo);
  }
  shown = photo;
  cursor = photo.position ?? cursor;
  // The focus must not be lost with a button that is about to be replaced, or the keys stop working.
  if (document.activeElement.closest("#similar, #viewer-faces")) $("#viewer").focus();
  drawCaption();
  drawFaces(photo);
  drawSimilar(photo);
  drawMarks();
  return loadStack(photo);
}

async function step(by) {
  const position = cursor + by;
  if (position < 0 || position >= total()) return;
  cursor = position;
  const photo = await photoAt(position);
  if (photo && cursor === position) await show(photo);
}

function toggleSimilar() {
  $("#similar").hidden = !$("#similar").hidden;
  $("#viewer-similar").setAttribute("aria-pressed", !$("#similar").hidden);
  drawSimilar(shown);
}

async function locate({ id, file, name, mark }) {
  const before = shown;
  const found = group === "order" ? await ask("position", { file }) : null;
  if (shown === before) show({ position: null, percentile: null, estimate: null, face: null, mark, ...found, id, file, name });
}

function followPhoto() {
  if ($("#viewer").open && group === "order") locate(shown);
}

export function openViewer(photo, { stack: withStack = false } = {}) {
  stackWanted = withStack;
  $("#viewer").showModal();
  $("#viewer").focus();
  moving = show(photo);
}

export function startViewer() {
  const image = $("#viewer-image");
  image.onload = () => $("#viewer-frame").style.setProperty("--shape", image.naturalWidth / image.naturalHeight);
  const move = $("#viewer-move");
  move.append(new Option("Belongs at…", ""), ...PERCENTILES.map((value) => new Option(`${ordinal(value)} percentile`, value)));
  move.onchange = () => {
    placePhoto(shown, Number(move.value));
    move.value = "";
    $("#viewer").focus();
  };
  $("#viewer-previous").onclick = () => step(-1);
  $("#viewer-next").onclick = () => step(1);
  $("#viewer-keep").onclick = () => markAndMoveOn(1);
  $("#viewer-reject").onclick = () => markAndMoveOn(-1);
  $("#viewer-unmark").onclick = () => markAndMoveOn(0);
  $("#viewer-undo").onclick = takeBackMark;
  $("#viewer-like").onclick = showOnlyLike;
  const arrow = (right, down) => (event) => {
    if (event.shiftKey && isZoomed()) panByKey(right, down);
    else moving = moving.then(() => (right ? step(right) : stepInStack(down)));
  };
  const keys = {
    ArrowLeft: arrow(-1, 0),
    ArrowRight: arrow(1, 0),
    ArrowUp: arrow(0, -1),
    ArrowDown: arrow(0, 1),
    ...Object.fromEntries(Object.entries(MARK_KEYS).map(([key, value]) => [key, () => markAndMoveOn(value)])),
    z: ($("#viewer-zoom").onclick = () => setZoom()),
    s: ($("#viewer-stack").onclick = () => (moving = moving.then(toggleStack))),
    l: ($("#viewer-low").onclick = () => addExample("low", shown)),
    h: ($("#viewer-high").onclick = () => addExample("high", shown)),
    m: ($("#viewer-similar").onclick = toggleSimilar),
  };
  $("#viewer").tabIndex = -1;
  onKeys($("#viewer"), keys);
  $("#viewer").onclose = leave;
  onMarks(drawMarks);
  watch(({ order }) => order, followPhoto);
}
