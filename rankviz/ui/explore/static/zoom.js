// The large view at 100%, one pixel of the photo to one of the screen, or as pinched. The spot holds from photo to photo.

import { $, clamp, el, toast } from "../../static/dom.js";
import { followGestures } from "./gestures.js";
import { url } from "../../static/server.js";

const MOST_MAGNIFIED = 12; // times the size that fits
const PAN_PIXELS = 160;
let zoomed = false;
/** @type {number | null} The photo's width on screen, unless it is at 100%. */
let pinchedWidth = null;
/** @type {Photo | null} */
let photo = null;
let centre = [0.5, 0.5];

function pan(right = 0, down = 0) {
  const [box, image] = [$("#zoom"), $("#zoom img")];
  if (!zoomed || !image) return;
  image.style.width = `${pinchedWidth ?? image.naturalWidth / devicePixelRatio}px`;
  if (!image.offsetHeight) return;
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
  if (!zoomed || !shown) return $("#zoom").replaceChildren();
  // Under the fingers something must show at once, but only the full-size photo may pass for 100%.
  const standIn = pinchedWidth ? el("img", { src: $("#viewer-image").src, alt: "", onload: () => pan() }) : el("span", { className: "muted" }, "Reading the full-size photo…");
  $("#zoom").replaceChildren(standIn);
  const image = el("img", { src: url(`full_size/${shown.id}`), alt: shown.name, draggable: false });
  const stillWanted = () => zoomed && photo === shown;
  image.addEventListener("load", () => {
    if (!stillWanted()) return;
    $("#zoom").replaceChildren(image);
    pan();
  });
  image.addEventListener("error", () => {
    if (!stillWanted()) return;
    setZoom(false);
    toast("The full-size photo cannot be read. Its file may have moved, or its drive may be unplugged.", { error: true });
  });
}

export function setZoom(wanted = !zoomed) {
  [zoomed, pinchedWidth] = [wanted, null];
  drawZoom();
}

/**
 * The spot between the fingers stays there.
 * @param {number} factor
 * @param {number} x
 * @param {number} y
 */
function pinch(factor, x, y) {
  const fitted = $("#viewer-frame").offsetWidth;
  const before = pinchedWidth ?? $("#zoom img")?.offsetWidth ?? fitted;
  if (factor < 1 && before * factor <= fitted) return setZoom(false);
  pinchedWidth = Math.min(before * factor, Math.max(before, MOST_MAGNIFIED * fitted));
  if (!zoomed) {
    [zoomed, centre] = [true, [0.5, 0.5]];
    drawZoom();
  }
  const { left, top, width, height } = $("#zoom").getBoundingClientRect();
  const growth = pinchedWidth / before - 1;
  pan(growth * (x - left - width / 2), growth * (y - top - height / 2));
}

export const isZoomed = () => zoomed;

/**
 * @param {number} right
 * @param {number} down
 */
export const panByKey = (right, down) => pan(right * PAN_PIXELS, down * PAN_PIXELS);

export function startZoom() {
  const box = $("#zoom");
  $("#viewer-image").addEventListener("click", ({ offsetX, offsetY }) => {
    const { clientWidth, clientHeight } = $("#viewer-image");
    centre = [offsetX / clientWidth, offsetY / clientHeight];
    setZoom(true);
  });
  followGestures($("#viewer .fit"), { drag: (right, down) => pan(-right, -down), pinch });
  box.addEventListener("click", () => setZoom(false));
  box.addEventListener("wheel", (event) => {
    event.preventDefault();
    pan(event.deltaX, event.deltaY);
  });
  new ResizeObserver(() => pan()).observe(box);
}
