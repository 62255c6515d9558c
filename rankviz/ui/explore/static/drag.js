// Dragging photos within the page, and dropping files or folders from outside it.

import { $, toast } from "../../static/dom.js";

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

/** Each file has its path within the drop as `droppedAs`. */
async function filesUnder(entry, droppedAs) {
  if (entry.isFile) return [Object.assign(await new Promise((resolve, reject) => entry.file(resolve, reject)), { droppedAs })];
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return found.flat();
    for (const child of batch) if (!child.name.startsWith(".")) found.push(await filesUnder(child, `${droppedAs}/${child.name}`));
  }
}

async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return [...transfer.files];
  // Two cards both have a DCIM.
  const taken = new Set();
  const ownName = ({ name, isDirectory }) => {
    let free = name;
    for (let copy = 2; isDirectory && taken.has(free.toLowerCase()); copy++) free = `${name} (${copy})`;
    taken.add(free.toLowerCase());
    return free;
  };
  return (await Promise.all(entries.map((entry) => filesUnder(entry, ownName(entry))))).flat();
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
    else await droppedFiles(event.dataTransfer).then(onFiles, (error) => toast(`Nothing was copied. ${error.message}`, { error: true }));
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
