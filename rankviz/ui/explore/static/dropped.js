// Dropped photos: copying them to a new album, the list of such albums, and word of a copy that broke off.

import { $, el, icon } from "../../static/dom.js";
import { act, send, state, upload, watch } from "../../static/server.js";
import { counted, number } from "../../static/words.js";

const REFUSALS_AT_ONCE = 30;
const LIMIT_REACHED = 403;
/** The drops that this page is copying. */
const copying = new Set();

/** @param {string} text */
const line = (text) => text.slice(-200).toWellFormed();

/**
 * @param {string} drop
 * @param {string[][]} reasons
 */
async function noteRefused(drop, reasons) {
  for (let start = 0; start < reasons.length; start += REFUSALS_AT_ONCE) {
    await act("note_refused", { drop, reasons: reasons.slice(start, start + REFUSALS_AT_ONCE).map((pair) => pair.map(line)) });
  }
}

/**
 * Resolves to the new album's name, if any photo arrived, and to the files that were refused, with why.
 * @param {(File & {droppedAs?: string})[]} files
 */
export async function copyDropped(files) {
  const begun = await send("begin_drop", { files: files.length });
  if (!begun) return { reasons: [] };
  const { drop, suffixes, otherwise } = begun;
  /** @param {File & {droppedAs?: string}} file */
  const pathOf = (file) => file.droppedAs ?? file.name;
  /** @param {File} file */
  const isWanted = (file) => suffixes.includes(file.name.slice(file.name.lastIndexOf(".") + 1).toLowerCase());
  /** @type {string[][]} */
  const reasons = [];
  /** @type {(refused: File[], reason: string) => Promise<void>} */
  const refuse = (refused, reason) => {
    const pairs = refused.map((file) => [pathOf(file), reason]);
    for (const pair of pairs) reasons.push(pair);
    return noteRefused(drop, pairs);
  };
  copying.add(drop);
  await refuse(files.filter((file) => !isWanted(file)), otherwise);
  const wanted = files.filter(isWanted);
  for (const [index, file] of wanted.entries()) {
    /** @type {import("../../static/server.js").Refusal | undefined} */
    let refusal;
    await upload("photo", file, { drop, name: pathOf(file) }, (error) => (refusal = error));
    if (refusal?.status === LIMIT_REACHED) {
      await refuse(wanted.slice(index), refusal.message);
      break;
    }
    if (refusal?.status) await refuse([file], refusal.message);
    else if (refusal) {
      // Either the file cannot be read, or the server is gone.
      if (!(await act("note_refused", { drop, reasons: [] }))) break;
      await refuse([file], "it could not be read or sent");
    }
  }
  const receipt = state.dropped.find(({ name }) => name === drop);
  const ended = receipt && !receipt.missing && (await act("end_drop", { drop }));
  copying.delete(drop);
  drawDropped(state);
  return { drop: ended && receipt.has_photos ? drop : null, reasons: ended ? reasons : [] };
}

/** @param {Drop} receipt */
function progress({ name, expected, arrived, refused, missing }) {
  if (copying.has(name)) return `copying: ${number(arrived + refused)} of ${counted(expected, "file")}`;
  if (missing || refused) return `${number(arrived)} of ${counted(expected, "file")} arrived`;
  return expected ? counted(expected, "file") : "";
}

/** @type {(drop: string) => void} */
let openDrop;

/** @param {Drop} receipt */
function unfinishedNote(receipt) {
  const { name: drop, has_photos } = receipt;
  if (copying.has(drop)) return el("p", { className: "muted" }, `${drop} · ${progress(receipt)}`);
  return el("div", { className: "row" },
    el("span", {}, `${progress(receipt)} in “${drop}”. Copying stops when its page is closed or reloaded.`),
    has_photos && el("button", { className: "small", onclick: () => openDrop(drop) }, "Open it"),
    el("button", { className: "small", onclick: () => act("end_drop", { drop }) }, "Dismiss"));
}

/** @param {State} state */
function drawDropped({ dropped }) {
  const albums = dropped.filter(({ has_photos }) => has_photos);
  $("#dropped-block").hidden = !albums.length;
  $("#dropped").replaceChildren(
    ...albums.map((receipt) =>
      el("button", { className: "quiet", onclick: () => openDrop(receipt.name) },
        icon("folder"), el("b", {}, receipt.name), el("span", { className: "muted" }, progress(receipt))),
    ),
  );
  $("#unfinished-drops").replaceChildren(...dropped.filter(({ ended, missing }) => missing && !ended).map(unfinishedNote));
}

/** @param {(drop: string) => void} open */
export function startDropped(open) {
  openDrop = open;
  watch(({ dropped }) => dropped, drawDropped);
}
