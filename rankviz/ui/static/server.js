// Talking to the server, which holds all state. The page only draws the latest copy of it.

import { $, $$, dropErrorToast, toast } from "./dom.js";
import { framed, offerOwnTab } from "./frame.js";
import { HeldPictures } from "./held.js";

const API = new URL("../api/", import.meta.url).pathname; // the app may be mounted under any path
const BUSY_POLL_MS = 600;
const IDLE_POLL_MS = 2000; // for what another tab or another program has changed
const HOSTED_POLL_MS = 10000;
const SLOW_MS = 400;

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */
/** @typedef {Error & {status?: number}} Refusal Without a status if the server did not answer. */

/** @type {{pick: (state: State) => unknown, draw: (state: State) => unknown, drawn?: string}[]} */
const watchers = [];
/** @type {Promise<State | null>} */
let queue = Promise.resolve(null);
let pollTimer = 0;

/** @type {State} Undefined until the first answer. */
export let state;

/**
 * @param {string} route
 * @param {Query} query
 */
export const url = (route, query = {}) => {
  const given = Object.entries(query).flatMap(([name, value]) => (value === null || value === undefined ? [] : [[name, String(value)]]));
  return `${API}${route}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
};

const [thumbnails, largePictures] = [new HeldPictures(600), new HeldPictures(8)];

/**
 * @param {string} route
 * @param {Query} [query]
 */
const pictureUrl = (route, query) => url(route, { ...query, forgettings: state?.forgettings || null });

/** @param {{id: string, face?: number | null}} photo */
export const thumbnailUrl = (photo) => thumbnails.hold(pictureUrl(`thumbnail/${photo.id}`, { face: photo.face }));

/** @param {Photo} photo */
export const largeUrl = (photo) => largePictures.hold(pictureUrl(`large/${photo.id}`));

/**
 * Whatever is drawn again asks the server, which no longer has what was forgotten.
 * @param {State} state
 */
function letGoOfPictures({ album }) {
  thumbnails.clear();
  largePictures.clear();
  for (const image of $$(album ? ":is(dialog:not([open]), #point-preview) img" : "img")) image.removeAttribute("src");
  for (const watcher of watchers) watcher.drawn = undefined;
}

/**
 * @param {string} message
 * @param {number} status
 */
const refusal = (message, status) => Object.assign(new Error(message), { status });

/**
 * @param {string} address
 * @param {RequestInit} [options]
 */
async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("rankviz is not answering. Is it still running?");
  });
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw refusal(body.error ?? `The request failed (${response.status}).`, response.status);
  return body;
}

/** @param {object} body */
const posting = (body) => ({ method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

/** @param {Error} error */
function report(error) {
  toast(error.message, { error: true });
  return null;
}

/**
 * Resolves to null, once the user has been told why, when the request fails.
 * @template {keyof Queries} Route
 * @param {Route} route
 * @param {Query} [query]
 * @returns {Promise<Queries[Route] | null>}
 */
export const ask = (route, query) => request(url(route, query)).catch(report);

/**
 * Calls `draw` whenever the part of the state that `pick` returns has changed.
 * @param {(state: State) => unknown} pick
 * @param {(state: State) => unknown} draw
 */
export function watch(pick, draw) {
  watchers.push({ pick, draw, drawn: undefined });
}

/** @param {State} next */
function accept(next) {
  if (state && state.forgettings !== next.forgettings) {
    letGoOfPictures(next);
    if (next.hosted) toast(next.hosted.note); // which now says that their work is gone
  }
  state = next;
  for (const watcher of watchers) {
    const part = JSON.stringify(watcher.pick(state));
    if (part === watcher.drawn) continue;
    watcher.drawn = part;
    watcher.draw(state);
  }
  pollIn(state.job?.running || state.export?.running ? BUSY_POLL_MS : state.hosted ? HOSTED_POLL_MS : IDLE_POLL_MS);
}

/** @param {number} milliseconds */
function pollIn(milliseconds) {
  clearTimeout(pollTimer);
  pollTimer = setTimeout(poll, milliseconds);
}

// One at a time, so that edits arrive in the order they were made and an old state never replaces a newer one.
/**
 * @param {string} address
 * @param {RequestInit | undefined} options
 * @param {(error: Refusal) => unknown} onRefusal
 */
function change(address, options, onRefusal = report) {
  queue = queue.then(async () => {
    const slow = options && setTimeout(() => ($("#working").hidden = false), SLOW_MS);
    try {
      accept(await request(address, options));
      return state;
    } catch (error) {
      onRefusal(/** @type {Refusal} */ (error));
      return null;
    } finally {
      clearTimeout(slow);
      $("#working").hidden = true;
    }
  });
  return queue;
}

let unanswered = false;

/** @param {Query} query */
export async function poll(query = {}) {
  const busy = state?.job?.running || state?.export?.running;
  if (state && document.hidden && !busy) return;
  const answered = await change(url("poll", query), undefined, (error) => unanswered || (framed && !state ? offerOwnTab : report)(error));
  unanswered = !answered;
  if (unanswered) pollIn(IDLE_POLL_MS);
}

/** For when the user comes to the page, or back to it. */
export const refresh = () => poll({ returning: true });
window.addEventListener("focus", refresh);

/**
 * Resolves to the new state, or to null when the action was refused.
 * @param {string} action
 * @param {object} body
 * @param {(error: Refusal) => unknown} onRefusal tells the user why; by default in a toast
 */
export function act(action, body = {}, onRefusal = report) {
  dropErrorToast();
  return change(url(`do/${action}`), posting(body), onRefusal);
}

/**
 * For an action that has an answer of its own, and leaves Explore's state alone.
 * @template {keyof Answers} Action
 * @param {Action} action
 * @param {object} body
 * @returns {Promise<Answers[Action] | null>}
 */
export const send = (action, body = {}) => request(url(`do/${action}`), posting(body)).catch(report);

/**
 * @param {string} kind
 * @param {File} file
 * @param {Query} query
 * @param {(error: Refusal) => unknown} onRefusal
 */
export async function upload(kind, file, query = {}, onRefusal = report) {
  if (file.size > state.upload_limit) {
    onRefusal(refusal(`${file.name} is larger than the limit of ${state.upload_limit / 1e6} MB.`, 413));
    return null;
  }
  return change(url(`upload/${kind}`, { name: file.name, ...query }), { method: "POST", body: file }, onRefusal);
}
