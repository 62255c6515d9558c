// Talking to the server, which holds all state. The page only draws the latest copy of it.

import { $, dropErrorToast, toast } from "./dom.js";

const BUSY_POLL_MS = 600;
const IDLE_POLL_MS = 2000; // for what another tab or another program has changed
const HOSTED_POLL_MS = 10000;
const SLOW_MS = 400;
const watchers = [];
let queue = Promise.resolve();
let pollTimer;

export let state = null;

export const url = (route, query = {}) => {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  return `/rv/api/${route}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
};
export const thumbnailUrl = (photo) => url(`thumbnail/${photo.id}`, { face: photo.face });
export const largeUrl = (photo) => url(`large/${photo.id}`);

async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("rankviz is not answering. Is it still running?");
  });
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(body.error ?? `The request failed (${response.status}).`);
  return body;
}

const posting = (body) => ({ method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

function report(error) {
  toast(error.message, { error: true });
  return null;
}

/** Resolves to null, once the user has been told why, when the request fails. */
export const ask = (route, query) => request(url(route, query)).catch(report);

/** Calls `draw` whenever the part of the state that `pick` returns has changed. */
export function watch(pick, draw) {
  watchers.push({ pick, draw, drawn: undefined });
}

function accept(next) {
  state = next;
  for (const watcher of watchers) {
    const part = JSON.stringify(watcher.pick(state));
    if (part === watcher.drawn) continue;
    watcher.drawn = part;
    watcher.draw(state);
  }
  pollIn(state.job?.running || state.export?.running ? BUSY_POLL_MS : state.hosted ? HOSTED_POLL_MS : IDLE_POLL_MS);
}

function pollIn(milliseconds) {
  clearTimeout(pollTimer);
  pollTimer = setTimeout(poll, milliseconds);
}

// One at a time, so that edits arrive in the order they were made and an old state never replaces a newer one.
function change(address, options, onRefusal = report) {
  queue = queue.then(async () => {
    const slow = options && setTimeout(() => ($("#working").hidden = false), SLOW_MS);
    try {
      accept(await request(address, options));
      return state;
    } catch (error) {
      onRefusal(error);
      return null;
    } finally {
      clearTimeout(slow);
      $("#working").hidden = true;
    }
  });
  return queue;
}

let unanswered = false;

export async function poll(query = {}) {
  const busy = state?.job?.running || state?.export?.running;
  if (state && document.hidden && !busy) return;
  const answered = await change(url("state", query), undefined, (error) => unanswered || report(error));
  unanswered = !answered;
  if (unanswered) pollIn(IDLE_POLL_MS);
}

/** For when the user comes to the page, or back to it. */
export const refresh = () => poll({ returning: true });
window.addEventListener("focus", refresh);

/**
 * Resolves to the new state, or to null when the action was refused.
 * @param {(error: Error) => void} onRefusal tells the user why; by default in a toast
 */
export function act(action, body = {}, onRefusal = report) {
  dropErrorToast();
  return change(url(`do/${action}`), posting(body), onRefusal);
}

/** For an action that has an answer of its own, and leaves Explore's state alone. */
export const send = (action, body = {}) => request(url(`do/${action}`), posting(body)).catch(report);

export async function upload(kind, file, query = {}) {
  if (file.size > state.upload_limit) {
    return report(new Error(`${file.name} is larger than the limit of ${state.upload_limit / 1e6} MB.`));
  }
  return change(url(`upload/${kind}`, { name: file.name, ...query }), { method: "POST", body: file });
}
