// What is stored on this computer, and forgetting it.

import { $, el } from "../../static/dom.js";
import { act, ask } from "../../static/server.js";
import { counted, number } from "../../static/words.js";

const CLEARED_KEY = "rankviz.browser-cache-cleared";
/** @type {() => Promise<State | null>} What the question on screen asks about. */
let proposed;

/** @param {number} bytes */
function size(bytes) {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes >= 1e6 ? `${number(bytes / 1e6)} MB` : `${number(bytes / 1e3)} kB`;
}

/**
 * @param {string} question
 * @param {string} answer
 * @param {string} action
 * @param {object} [body]
 */
function askFirst(question, answer, action, body) {
  $("#storage-outcome").textContent = "";
  $("#storage-question").textContent = question;
  $("#storage-confirm").hidden = false;
  $("#storage-yes").textContent = answer;
  proposed = () => act(action, body);
  $("#storage-no").focus();
}

async function goAhead() {
  $("#storage-confirm").hidden = true;
  $("#storage-question").textContent = "";
  $("#storage-outcome").textContent = (await proposed())?.outcome ?? "";
  drawStorage();
}

/** @param {StoredAlbum} album */
function albumRow({ name, path, photos, dropped, examples, in_reach }) {
  const title = examples ? "Photos dropped on an axis’s ends" : name;
  const question = dropped
    ? `Forget “${title}”? These photos were dropped here, so rankviz’s copies of them are deleted too.`
    : `Forget “${title}”, at ${path}? Its index, thumbnails and faces are deleted, with those of albums inside it. Your photos, axes and marks stay.`;
  const onclick = () => askFirst(question, dropped ? "Delete the copies" : "Forget it", "forget_album", { folder: path });
  const facts = [(photos || !dropped) && counted(photos, "photo"), !in_reach && "out of reach", dropped ? "copies kept by rankviz" : path];
  return el("div", { title: path },
    el("div", { className: "about" }, el("b", {}, title), el("span", { className: "muted" }, facts.filter(Boolean).join(" · "))),
    el("button", { className: "small", "aria-label": `Forget ${title}${dropped ? "" : `, at ${path}`}`, onclick }, "Forget"));
}

async function drawStorage() {
  const stored = await ask("storage");
  if (!stored) return;
  $("#storage-sizes").replaceChildren(
    ...stored.sizes.filter(([, bytes]) => bytes).map(([name, bytes]) => el("div", {}, el("span", { className: "grow" }, name), el("b", {}, size(bytes)))),
  );
  $("#storage-albums").replaceChildren(...(stored.albums.length ? stored.albums.map(albumRow) : [el("p", { className: "muted" }, "None.")]));
}

async function clearBrowserCacheOnce() {
  if (!localStorage.getItem(CLEARED_KEY) && (await ask("clear_browser_cache"))) localStorage.setItem(CLEARED_KEY, "yes");
}

export function startStorage() {
  clearBrowserCacheOnce();
  $("#show-storage").addEventListener("click", async () => {
    await drawStorage();
    $("#album-dialog").close();
    $("#storage-confirm").hidden = true;
    $("#storage-outcome").textContent = "";
    $("#storage-dialog").showModal();
  });
  $("#storage-yes").addEventListener("click", goAhead);
  $("#storage-no").addEventListener("click", () => ($("#storage-confirm").hidden = true));
  $("#clear-cache").addEventListener("click", () =>
    askFirst("Clear the cache? The open album closes, and each album is indexed again when you next open it. Photos, axes and marks stay.", "Clear it", "clear_cache"));
}
