// Telling the axis where in the order a photo belongs.

import { toast } from "../../static/dom.js";
import { act } from "../../static/server.js";
import { place } from "../../static/words.js";

export const PERCENTILES = Array.from({ length: 11 }, (_, step) => 10 * step);

/**
 * @param {Photo} photo
 * @param {number} percentile
 */
export async function placePhoto(photo, percentile) {
  if (await act("place", { id: photo.id, percentile })) toast(`Noted: it belongs near the ${place(percentile)}.`);
}
