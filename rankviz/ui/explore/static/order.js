// The part of the album's order that the page has seen, fetched a page at a time.

import { ask, state } from "../../static/server.js";

const PAGE = 120;
const PAGES_KEPT = 40;

/** @typedef {{photos: PlacedPhoto[] | null, loaded: Promise<boolean>, awaited?: Promise<unknown>}} Page */

/** @type {Map<number, Page>} By first position. */
let pages = new Map();
let pagesAreFor = "";

/** @type {Group} */
export let group = "order";

/** @param {Group} name */
export function showGroup(name) {
  group = name;
}

export const total = () => (group === "order" ? state.count : state[group]);
export const isRanked = () => state.ranked && group === "order";

/** @param {number} position */
function pageOf(position) {
  const version = `${state.order} ${group}`;
  if (version !== pagesAreFor) [pages, pagesAreFor] = [new Map(), version];
  const start = position - (position % PAGE);
  return pages.get(start) ?? fetchPage(start);
}

/** @param {number} start */
function fetchPage(start) {
  const home = pages;
  /** @type {Page} */
  const page = {
    photos: null,
    loaded: ask("photos", { group, start, count: PAGE }).then((photos) => {
      page.photos = photos;
      if (!photos) home.delete(start);
      return Boolean(photos);
    }),
  };
  pages.set(start, page);
  if (pages.size > PAGES_KEPT) pages.delete([...pages.keys()][0]);
  return page;
}

/**
 * The photo if it is here already; if not, `onArrival` is called once it is.
 * @param {number} position
 * @param {() => void} onArrival
 */
export function peek(position, onArrival) {
  const page = pageOf(position);
  if (page.photos) return page.photos[position % PAGE];
  if (!page.awaited) page.awaited = page.loaded.then((arrived) => arrived && onArrival());
  return undefined;
}

/** @param {number} position */
export async function photoAt(position) {
  const page = pageOf(position);
  await page.loaded;
  return page.photos?.[position % PAGE];
}
