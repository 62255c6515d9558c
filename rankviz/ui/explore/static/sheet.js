// The sheet: strips that were kept, in a dialog where they are made ready to print.

import { $, el, iconButton, onClick, toast, within } from "../../static/dom.js";
import { saveFrom } from "../../static/download.js";
import { act, poll, state, thumbnailUrl, url, watch } from "../../static/server.js";
import { ordinal } from "../../static/words.js";

const MOST_TILES = 15;
const NAMES = /** @type {const} */ ([["low_name", "Low end"], ["title", "Title"], ["high_name", "High end"]]);

/**
 * Rows and tiles are kept and filled in again, so that an answer takes no focus and no typing away.
 * @param {Element} parent
 * @param {number} count
 * @param {(index: number) => HTMLElement} make
 */
function childrenOf(parent, count, make) {
  while (parent.children.length > count) parent.lastElementChild?.remove();
  while (parent.children.length < count) parent.append(make(parent.children.length));
  return [...parent.children];
}

/** @param {number} index */
function blankRow(index) {
  const onchange = () => act("name_row", { index, ...Object.fromEntries(boxes.map((box) => [box.name, box.value])) });
  const boxes = NAMES.map(([name, label]) =>
    el("input", { name, placeholder: label, "aria-label": `${label} of row ${index + 1}`, maxLength: 200, autocomplete: "off", onchange }));
  const sortBy = async () => (await act("use_pinned", { index })) && $("dialog#sheet").close();
  return el("div", { className: "pinned" },
    el("div", { className: "names" }, ...boxes),
    el("div", { className: "tiles" }),
    el("p", { className: "problem" }),
    el("div", { className: "row" },
      el("span", { className: "muted note" }),
      el("div", { className: "row tight push" },
        el("button", { className: "quiet small", onclick: sortBy }, "Sort by this"),
        el("button", { className: "quiet small", "aria-label": `Take off row ${index + 1}`, onclick: () => act("unpin", { index }) }, "Take off"))));
}

/**
 * @param {number} index
 * @param {number} tile
 */
function blankTile(index, tile) {
  const swap = (/** @type {number} */ step) => () => act("swap_tile", { index, tile, step });
  return el("figure", {},
    el("i"),
    el("figcaption", {},
      iconButton("left", `Swap tile ${tile} for the next lower photo`, swap(-1)),
      el("span"),
      iconButton("right", `Swap tile ${tile} for the next higher photo`, swap(1))),
    el("small"));
}

/**
 * @param {Element} figure
 * @param {SheetTile} tile
 */
function fillTile(figure, { id, face, percentile, caption, has_lower, has_higher }) {
  figure.firstElementChild?.replaceWith(id ? el("img", { src: thumbnailUrl({ id, face }), alt: "" }) : el("i"));
  within(figure, "span").textContent = ordinal(Math.round(percentile));
  within(figure, "small").textContent = caption;
  const [lower, higher] = figure.querySelectorAll("button");
  lower.disabled = !has_lower;
  higher.disabled = !has_higher;
}

function drawSheet() {
  const { sheet, sheet_tiles, sheet_footer } = state;
  $("#show-sheet").hidden = !sheet.length;
  $("#sheet-count").textContent = String(sheet.length);
  if (!sheet.length) $("dialog#sheet").close();
  $("#sheet-tiles").value = String(sheet_tiles);
  $("#sheet-footer").checked = sheet_footer;
  childrenOf($("#sheet-rows"), sheet.length, blankRow).forEach((row, index) => {
    const pinned = sheet[index];
    row.querySelectorAll("input").forEach((box, at) => {
      if (box !== document.activeElement) box.value = pinned[NAMES[at][0]];
    });
    const tiles = within(row, ".tiles");
    tiles.style.setProperty("--tiles", String(pinned.strip.length));
    childrenOf(tiles, pinned.strip.length, (at) => blankTile(index, at + 1)).forEach((figure, at) => {
      fillTile(figure, pinned.strip[at]);
    });
    within(row, ".problem").textContent = pinned.problem;
    within(row, ".note").textContent = sheet_footer ? pinned.footer : "";
  });
}

/** @param {string} format */
async function save(format) {
  $(`#sheet-${format}`).setAttribute("aria-disabled", "true");
  await poll(); // which waits for a title that is on its way
  await saveFrom(url("sheet", { format }));
  $(`#sheet-${format}`).removeAttribute("aria-disabled");
}

export function startSheet() {
  const [tiles, footer] = [$("#sheet-tiles"), $("#sheet-footer")];
  for (let count = 2; count <= MOST_TILES; count++) tiles.append(el("option", { value: String(count) }, `${count} tiles`));
  for (const control of [tiles, footer])
    control.addEventListener("change", () => act("lay_out_sheet", { count: Number(tiles.value), footer: footer.checked }));
  onClick("#pin", async () => (await act("pin")) && toast("Added. Open the sheet to edit and save it."));
  onClick("#show-sheet", () => {
    drawSheet();
    $("dialog#sheet").showModal();
  });
  for (const format of ["png", "pdf"]) onClick(`#sheet-${format}`, () => save(format));
  watch(({ sheet, sheet_tiles, sheet_footer }) => [sheet, sheet_tiles, sheet_footer], drawSheet);
}
