// Dragging photos within the page, and dropping files or folders from outside it.

import { $, exploreRoot, toast } from "../../static/dom.js";

/** @type {Photo | null | undefined} */
let carried = null;

/**
 * @param {HTMLElement} node
 * @param {() => Photo | undefined} currentPhoto
 */
export function makeDraggable(node, currentPhoto) {
  node.draggable = true;
  node.addEventListener("dragstart", (event) => {
    carried = currentPhoto();
    if (!carried) return event.preventDefault();
    event.dataTransfer?.setData("text/plain", carried.name);
    exploreRoot().classList.add("dragging");
  });
}

/**
 * Each file has its path within the drop as `droppedAs`.
 * @param {FileSystemEntry} entry
 * @param {string} droppedAs
 * @returns {Promise<File[]>}
 */
async function filesUnder(entry, droppedAs) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [Object.assign(file, { droppedAs })];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return found.flat();
    for (const child of batch) if (!child.name.startsWith(".")) found.push(await filesUnder(child, `${droppedAs}/${child.name}`));
  }
}

/** @param {DataTransfer} transfer */
async function droppedFiles(transfer) {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return [...transfer.files];
  // Two cards both have a DCIM.
  const taken = new Set();
  /** @param {FileSystemEntry} entry */
  const ownName = ({ name, isDirectory }) => {
    let free = name;
    for (let copy = 2; isDirectory && taken.has(free.toLowerCase()); copy++) free = `${name} (${copy})`;
    taken.add(free.toLowerCase());
    return free;
  };
  return (await Promise.all(entries.map((entry) => filesUnder(entry, ownName(entry))))).flat();
}

/**
 * @param {HTMLElement} node
 * @param {{onPhoto?: (photo: Photo, event: DragEvent) => unknown, onFiles?: (files: File[]) => unknown, onHover?: (event: DragEvent) => unknown}} handlers
 */
export function acceptDrops(node, { onPhoto, onFiles, onHover }) {
  /** @param {DragEvent} event */
  const wanted = (event) => (carried ? onPhoto : event.dataTransfer?.types.includes("Files") && onFiles);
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
    if (carried) onPhoto?.(carried, event);
    else if (event.dataTransfer) await droppedFiles(event.dataTransfer).then(onFiles, (error) => toast(`Nothing was copied. ${error.message}`, { error: true }));
  });
}

function putDown() {
  carried = null;
  exploreRoot().classList.remove("dragging");
}

export function startDragging() {
  document.addEventListener("dragend", putDown);
  // A file that misses its target must not make the browser leave the page.
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    const missed = !event.defaultPrevented && !carried && event.dataTransfer?.types.includes("Files");
    if (missed && $("#explore").offsetParent) toast("Drop a photo on one of the two ends. For a new album, click the album’s name.");
    event.preventDefault();
    putDown();
  });
}
