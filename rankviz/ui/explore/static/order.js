// The part of the album's order that the page has seen, fetched a page at a time.

import { ask, state } from "../../static/server.js";

/**
 * @typedef {object} Photo
 * @property {string} id  names its content
 * @property {string} file  names its file
 * @property {string} name
 * @property {number | null} position
 * @property {number | null} percentile
 * @property {number | null} estimate
 * @property {number | null} face
 * @property {number} [stack]  how many frames its stack holds
 */

const PAGE = 120;
const PAGES_KEPT = 40;
let pages = new Map();
let pagesAreFor = null;

/** "order" for the ranked photos, "files" for file order, or "faceless" for those set apart. */
export let group = "order";

export function showGroup(name) {
  group = name;
}

export const total = () => (group === "order" ? state.count : state[group]);
export const isRanked = () => state.ranked && group === "order";

function pageOf(position) {
  const version = `${state.order} ${group}`;
  if (version !== pagesAreFor) [pages, pagesAreFor] = [new Map(), version];
  const start = position - (position % PAGE);
  if (!pages.has(start)) {
    const page = { photos: null };
    const home = pages;
    page.loaded = ask("photos", { group, start, count: PAGE }).then((photos) => {
      page.photos = photos;
      if (!photos) home.delete(start);
      return Boolean(photos);
    });
    pages.set(start, page);
    if (pages.size > PAGES_KEPT) pages.delete(pages.keys().next().value);
  }
  return pages.get(start);
}

/** The photo if it is here already; if not, `onArrival` is called once it is. */
export function peek(position, onArrival) {
  const page = pageOf(position);
  if (page.photos) return page.photos[position % PAGE];
  if (!page.awaited) page.awaited = page.loaded.then((arrived) => arrived && onArrival());
  return undefined;
}

export async function photoAt(position) {
  const page = pageOf(position);
  await page.loaded;
  return page.photos?.[position % PAGE];
}
