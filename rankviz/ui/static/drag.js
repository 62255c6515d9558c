// Dragging photos within the page, and dropping files or folders from outside it.

import { $, toast } from "./dom.js";

let carried = null;

export function makeDraggable(node, currentPhoto) {
  node.draggable = true;
  node.addEventListener("dragstart", (event) => {
    carried = currentPhoto();
    if (!carried) return event.preventDefault();
    event.dataTransfer.setData("text/plain", carried.name);
    $("#explore").parentElement.classList.add("dragging");
  });
}

async function filesUnder(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const reader = entry.createReader();
  const files = [];
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return files;
    for (const child of batch) files.push(...(await filesUnder(child)));
  }
}

async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return [...transfer.files];
  return (await Promise.all(entries.map(filesUnder))).flat();
}

export function acceptDrops(node, { onPhoto, onFiles, onHover }) {
  const wanted = (event) => (carried ? onPhoto : event.dataTransfer.types.includes("Files") && onFiles);
  node.addEventListener("dragover", (event) => {
    if (!wanted(event)) return;
    event.preventDefault();
    node.classList.add("over");
    onHover?.(event);
  });
  node.addEventListener("dragleave", () => node.classList.remove("over"));
  node.addEventListener("drop", async (event) => {
    node.classList.remove("over");
    if (!wanted(event)) return;
    event.preventDefault();
    if (carried) onPhoto(carried, event);
    else onFiles(await droppedFiles(event.dataTransfer));
  });
}

function putDown() {
  carried = null;
  $("#explore").parentElement.classList.remove("dragging");
}

export function startDragging() {
  document.addEventListener("dragend", putDown);
  // A file that misses its target must not make the browser leave the page.
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    const missed = !event.defaultPrevented && !carried && event.dataTransfer.types.includes("Files");
    if (missed && $("#explore").offsetParent) toast("Drop a photo on one of the two ends. For a new album, click the album’s name.");
    event.preventDefault();
    putDown();
  });
}
