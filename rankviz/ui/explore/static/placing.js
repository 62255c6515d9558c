// Saying where a photo belongs. In a chosen set it goes there; otherwise the axis learns from it.

import { toast } from "../../static/dom.js";
import { group, total } from "./order.js";
import { act, state } from "../../static/server.js";
import { place } from "../../static/words.js";

export const PERCENTILES = Array.from({ length: 11 }, (_, step) => 10 * step);
export const isArranging = () => Boolean(state.narrowing?.picks.shown) && group === "order";

/**
 * @param {Photo} photo
 * @param {number} position
 */
export const movePick = ({ file }, position) => act("move_pick", { file, position });

/**
 * @param {Photo} photo
 * @param {number} percentile
 */
export async function placePhoto(photo, percentile) {
  if (isArranging()) await movePick(photo, Math.round((percentile / 100) * (total() - 1)));
  else if (await act("place", { id: photo.id, percentile })) toast(`Noted: it belongs near the ${place(percentile)}.`);
}
