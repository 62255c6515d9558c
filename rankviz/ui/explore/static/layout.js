// The geometry of a grid too long to lay out: which rows are in sight, and where they lie.

import { clamp } from "../../static/dom.js";

export const GAP = 8;
// Browsers refuse, or misplace things in, taller elements. Past this, one pixel scrolled moves several.
const TALLEST = 6_000_000;

/** @param {{count: number, width: number, wantedTile: number, viewHeight: number}} sizes */
export function gridLayout({ count, width, wantedTile, viewHeight }) {
  const columns = Math.max(3, Math.round((width + GAP) / (wantedTile + GAP)));
  const pitch = (width + GAP) / columns;
  const rows = Math.ceil(count / columns);
  const fullHeight = rows * pitch;
  const height = Math.min(fullHeight, TALLEST);
  const range = Math.max(height - viewHeight, 0);
  const stretch = range ? (fullHeight - viewHeight) / range : 1;
  return {
    columns, pitch, height, range,
    rowsInView: Math.max(1, Math.floor(viewHeight / pitch)),

    /** @param {number} scrolled how far the grid's top has passed the top of the view */
    inSight(scrolled) {
      const shift = clamp(scrolled, 0, range) * (stretch - 1);
      const top = scrolled + shift;
      const first = clamp(Math.floor(top / pitch) - 2, 0, rows) * columns;
      const end = clamp(Math.ceil((top + viewHeight) / pitch) + 2, 0, rows) * columns;
      return { first, end: Math.min(end, count), shift };
    },

    /**
     * The scroll at which a position lies as far down the view as it lies along the album.
     * @param {number} position
     */
    scrollFor: (position) => (rows > 1 ? (Math.floor(position / columns) / (rows - 1)) * range : 0),

    /**
     * The least change of scroll that brings a position wholly into view.
     * @param {number} position
     * @param {number} scrolled
     */
    scrollToReveal(position, scrolled) {
      const top = Math.floor(position / columns) * pitch;
      return clamp(scrolled, (top + pitch - viewHeight) / stretch, top / stretch);
    },
  };
}
