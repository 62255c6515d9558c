// The large view at 100%: one pixel of the photo to one of the screen. The spot holds from photo to photo.

import { $, clamp, el, toast } from "./dom.js";
import { url } from "./server.js";

const DRAG_PIXELS = 4;
const PAN_PIXELS = 160;
let zoomed = false;
let photo = null;
let centre = [0.5, 0.5];

function pan(right = 0, down = 0) {
  const [box, image] = [$("#zoom"), $("#zoom img")];
  if (!zoomed || !image?.offsetWidth) return;
  centre = [[right, image.offsetWidth, box.clientWidth], [down, image.offsetHeight, box.clientHeight]].map(([by, whole, seen], side) => {
    const margin = Math.min(seen / whole / 2, 0.5);
    return clamp(centre[side] + by / whole, margin, 1 - margin);
  });
  // Whole pixels, or the browser blurs the photo.
  image.style.left = `${Math.round(box.clientWidth / 2 - centre[0] * image.offsetWidth)}px`;
  image.style.top = `${Math.round(box.clientHeight / 2 - centre[1] * image.offsetHeight)}px`;
}

export function drawZoom(shown = photo) {
  photo = shown;
  $("#zoom").hidden = !zoomed;
  $("#viewer-zoom").setAttribute("aria-pressed", zoomed);
  $("#zoom").replaceChildren(zoomed ? el("span", { className: "muted" }, "Reading the full-size photo…") : "");
  if (!zoomed) return;
  const image = el("img", { src: url(`full_size/${shown.id}`), alt: shown.name, draggable: false });
  const stillWanted = () => zoomed && photo === shown;
  image.onload = () => {
    if (!stillWanted()) return;
    image.style.width = `${image.naturalWidth / devicePixelRatio}px`;
    $("#zoom").replaceChildren(image);
    pan();
  };
  image.onerror = () => {
    if (!stillWanted()) return;
    setZoom(false);
    toast("The full-size photo cannot be read. Its file may have moved, or its drive may be unplugged.", { error: true });
  };
}

export function setZoom(wanted = !zoomed) {
  zoomed = wanted;
  drawZoom();
}

export const isZoomed = () => zoomed;
export const panByKey = (right, down) => pan(right * PAN_PIXELS, down * PAN_PIXELS);

export function startZoom() {
  const box = $("#zoom");
  let last;
  let travelled = 0;
  $("#viewer-image").onclick = ({ offsetX, offsetY, target }) => {
    centre = [offsetX / target.clientWidth, offsetY / target.clientHeight];
    setZoom(true);
  };
  box.onpointerdown = (event) => {
    box.setPointerCapture(event.pointerId);
    [last, travelled] = [event, 0];
  };
  box.onpointermove = (event) => {
    if (!box.hasPointerCapture(event.pointerId)) return;
    const by = [last.clientX - event.clientX, last.clientY - event.clientY];
    travelled += Math.hypot(...by);
    last = event;
    pan(...by);
  };
  box.onclick = () => travelled < DRAG_PIXELS && setZoom(false);
  box.onwheel = (event) => {
    event.preventDefault();
    pan(event.deltaX, event.deltaY);
  };
  new ResizeObserver(() => pan()).observe(box);
}
