// The bar that stays above the grid: where you are in the album, and both ends within reach of a drag.

import { $, clamp, onKeys } from "../../static/dom.js";
import { acceptDrops } from "./drag.js";
import { scroller } from "../../static/frame.js";
import { drawGrid, scrubTo } from "./grid.js";
import { isRanked, total } from "./order.js";
import { watch } from "../../static/server.js";
import { placePhoto } from "./placing.js";
import { endNames, number, ordinal, place } from "../../static/words.js";

let at = 0;

/** @param {number} fraction */
function drawKnob(fraction) {
  at = fraction;
  const track = $("#track");
  const nth = `${number(Math.min(1 + fraction * (total() - 1), total()))} of ${number(total())}`;
  track.classList.toggle("unranked", !isRanked());
  track.style.setProperty("--at", String(fraction));
  track.setAttribute("aria-valuenow", Math.round(100 * fraction));
  track.setAttribute("aria-valuetext", isRanked() ? place(100 * fraction) : `Photo ${nth}`);
  $("#knob").textContent = isRanked() ? ordinal(100 * fraction) : nth;
}

/** @param {MouseEvent} event */
function fractionUnder(event) {
  const { left, width } = $("#track").getBoundingClientRect();
  return clamp((event.clientX - left) / width, 0, 1);
}

export function startScrubber() {
  const track = $("#track");
  track.addEventListener("pointerdown", (event) => {
    track.setPointerCapture(event.pointerId);
    scrubTo(fractionUnder(event));
  });
  track.addEventListener("pointermove", (event) => track.hasPointerCapture(event.pointerId) && scrubTo(fractionUnder(event)));
  /** @param {number} step */
  const by = (step) => () => scrubTo(clamp(at + step, 0, 1));
  onKeys(track, { ArrowLeft: by(-0.01), ArrowRight: by(0.01), PageUp: by(-0.1), PageDown: by(0.1), Home: by(-1), End: by(1) });
  acceptDrops(track, {
    onHover: (event) => drawKnob(fractionUnder(event)),
    onPhoto: (photo, event) => placePhoto(photo, Math.round(100 * fractionUnder(event))),
  });
  track.addEventListener("dragleave", drawGrid);
  $(".dock.low").addEventListener("click", by(-1));
  $(".dock.high").addEventListener("click", by(1));
  $("#to-top").addEventListener("click", () => scroller.scrollTo(0, 0));
  $("#grid").addEventListener("moved", (event) => drawKnob(/** @type {CustomEvent<number>} */ (event).detail));
  watch(endNames, (state) => ([$(".dock.low").textContent, $(".dock.high").textContent] = endNames(state)));
}
