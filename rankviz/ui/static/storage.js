// What is stored on this computer, and forgetting it.

import { $, el } from "./dom.js";
import { act, ask } from "./server.js";
import { counted, number } from "./words.js";

function size(bytes) {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes >= 1e6 ? `${number(bytes / 1e6)} MB` : `${number(bytes / 1e3)} kB`;
}

function askFirst(question, answer, action, body) {
  $("#storage-question").textContent = question;
  $("#storage-confirm").hidden = false;
  $("#storage-yes").textContent = answer;
  $("#storage-yes").onclick = async () => {
    $("#storage-confirm").hidden = true;
    await act(action, body);
    drawStorage();
  };
  $("#storage-no").focus();
}

function albumRow({ name, path, photos, dropped }) {
  const loss = dropped
    ? "This album was dropped here, so rankviz’s copies of its photos are deleted too."
    : "Its index, thumbnails and faces are deleted, with those of albums inside it. Your photos, axes and marks stay.";
  const onclick = () => askFirst(`Forget “${name}”? ${loss}`, dropped ? "Delete the copies" : "Forget it", "forget_album", { folder: path });
  return el("div", { title: path },
    el("b", {}, name), el("span", { className: "muted grow" }, counted(photos, "photo") + (dropped ? ", dropped" : "")),
    el("button", { className: "small", "aria-label": `Forget ${name}`, onclick }, "Forget"));
}

async function drawStorage() {
  const stored = await ask("storage");
  if (!stored) return;
  $("#storage-sizes").replaceChildren(
    ...stored.sizes.filter(([, bytes]) => bytes).map(([name, bytes]) => el("div", {}, el("span", { className: "grow" }, name), el("b", {}, size(bytes)))),
  );
  $("#storage-albums").replaceChildren(...(stored.albums.length ? stored.albums.map(albumRow) : [el("p", { className: "muted" }, "None.")]));
}

export function startStorage() {
  $("#show-storage").onclick = async () => {
    await drawStorage();
    $("#album-dialog").close();
    $("#storage-confirm").hidden = true;
    $("#storage-dialog").showModal();
  };
  $("#storage-no").onclick = () => ($("#storage-confirm").hidden = true);
  $("#clear-cache").onclick = () =>
    askFirst("Clear the cache? The open album closes, and each album is indexed again when you next open it. Photos, axes and marks stay.", "Clear it", "clear_cache");
}
