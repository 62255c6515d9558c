// What shows below the axis: the album in order, the photos without a face, or the charts.

import { $, $$, press } from "../../static/dom.js";
import { drawGrid, goTo } from "./grid.js";
import { group, showGroup } from "./order.js";
import { pruneSelection } from "./selection.js";
import { state, watch } from "../../static/server.js";
import { number } from "../../static/words.js";

/** @typedef {Group | "charts"} Panel */

/** @param {HTMLElement | null} button */
const panelOf = (button) => /** @type {Panel} */ (button?.dataset.panel ?? "order");

function note() {
  if (group === "faceless") return "No face was found in these, so they have no place in the order.";
  if (group === "files") return `Now pick a photo for the ${state.draft.open_end} end.`;
  if (state.narrowing?.wanted.junk) return "Surest first. Mark a photo as kept to spare it.";
  if (!state.ranked) return "In file order. Point at a photo to add it to an end.";
  if (state.draft.parts.length) return "Open a photo to see why it stands there.";
  return "Out of place? Drag it to where it belongs on the strip.";
}

/** @param {Panel} name */
function showPanel(name) {
  press($$("#panels button"), (button) => button.dataset.panel === name);
  $("#charts").hidden = name !== "charts";
  $("#album").hidden = $("#tile-size").hidden = $("#order-note").hidden = name === "charts";
  showGroup(name === "charts" ? "order" : name);
  $("#order-note").textContent = note();
  drawGrid();
  pruneSelection();
}

/** @param {number} position */
export function showInOrder(position) {
  showPanel("order");
  goTo(position, { mark: true });
}

/** @param {State} state */
function draw({ faceless, files }) {
  const byFile = $('[data-panel="files"]');
  const firstPick = files && byFile.hidden;
  byFile.hidden = !files;
  const button = $('[data-panel="faceless"]');
  button.hidden = !faceless;
  button.textContent = `No face (${number(faceless)})`;
  const current = panelOf($('#panels [aria-pressed="true"]:not([hidden])'));
  showPanel(firstPick ? "files" : current);
}

export function startPanels() {
  for (const button of $$("#panels button")) button.addEventListener("click", () => showPanel(panelOf(button)));
  watch(({ faceless, files, ranked, draft, narrowing }) => [narrowing?.wanted.junk, faceless, files, ranked, draft.open_end, draft.parts.length], draw);
}
