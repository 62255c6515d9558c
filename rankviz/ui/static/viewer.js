// The large view: one photo, its faces, and the photos most like it.

import { $, el, onKeys } from "./dom.js";
import { addExample } from "./ends.js";
import { focusOn } from "./grid.js";
import { group, isRanked, photoAt, total } from "./order.js";
import { act, ask, largeUrl, state, thumbnailUrl, watch } from "./server.js";
import { PERCENTILES, placePhoto } from "./strip.js";
import { estimate, number, ordinal, place } from "./words.js";

let shown = null;
// Where the arrow keys go on from. It runs ahead of `shown` while a key is held.
let cursor = 0;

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

function show(photo) {
  if (photo.id !== shown?.id) drawPicture(photo);
  shown = photo;
  cursor = photo.position ?? cursor;
  // The focus must not be lost with a button that is about to be replaced, or the keys stop working.
  if (document.activeElement.closest("#similar, #viewer-faces")) $("#viewer").focus();
  drawCaption();
  drawFaces(photo);
  drawSimilar(photo);
}

async function step(by) {
  const position = cursor + by;
  if (position < 0 || position >= total()) return;
  cursor = position;
  const photo = await photoAt(position);
  if (photo && cursor === position) show(photo);
}

function toggleSimilar() {
  $("#similar").hidden = !$("#similar").hidden;
  $("#viewer-similar").setAttribute("aria-pressed", !$("#similar").hidden);
  drawSimilar(shown);
}

async function locate({ id, name }) {
  const before = shown;
  const found = group === "order" ? await ask(`position/${id}`) : null;
  if (shown === before) show({ position: null, percentile: null, estimate: null, face: null, ...found, id, name });
}

function followPhoto() {
  if ($("#viewer").open && group === "order") locate(shown);
}

export function openViewer(photo) {
  $("#viewer").showModal();
  $("#viewer").focus();
  show(photo);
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
  const keys = {
    ArrowLeft: ($("#viewer-previous").onclick = () => step(-1)),
    ArrowRight: ($("#viewer-next").onclick = () => step(1)),
    l: ($("#viewer-low").onclick = () => addExample("low", shown)),
    h: ($("#viewer-high").onclick = () => addExample("high", shown)),
    m: ($("#viewer-similar").onclick = toggleSimilar),
  };
  $("#viewer").tabIndex = -1;
  onKeys($("#viewer"), keys);
  $("#viewer").onclose = () => focusOn(cursor);
  watch(({ order }) => order, followPhoto);
}
