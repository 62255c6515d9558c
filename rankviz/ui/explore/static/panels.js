// What shows below the axis: the album in order, the photos without a face, or the charts.

import { drawCharts } from "./charts.js";
import { $, $$, press } from "../../static/dom.js";
import { drawGrid } from "./grid.js";
import { group, showGroup } from "./order.js";
import { pruneSelection } from "./selection.js";
import { state, watch } from "../../static/server.js";
import { number } from "../../static/words.js";

function note() {
  if (group === "faceless") return "No face was found in these, so they have no place in the order.";
  if (group === "files") return `Now pick a photo for the ${state.draft.open_end} end.`;
  if (!state.ranked) return "In file order. Point at a photo to add it to an end.";
  return "Out of place? Drag it to where it belongs on the strip.";
}

export function showPanel(name) {
  press($$("#panels button"), (button) => button.dataset.panel === name);
  $("#charts").hidden = name !== "charts";
  $("#album").hidden = $("#tile-size").hidden = $("#order-note").hidden = name === "charts";
  showGroup(name === "charts" ? "order" : name);
  $("#order-note").textContent = note();
  if (name === "charts") drawCharts();
  else drawGrid();
  pruneSelection();
}

function draw({ faceless, files }) {
  const byFile = $('[data-panel="files"]');
  const firstPick = files && byFile.hidden;
  byFile.hidden = !files;
  const button = $('[data-panel="faceless"]');
  button.hidden = !faceless;
  button.textContent = `No face (${number(faceless)})`;
  const current = $('#panels [aria-pressed="true"]:not([hidden])')?.dataset.panel ?? "order";
  showPanel(firstPick ? "files" : current);
}

export function startPanels() {
  for (const button of $$("#panels button")) button.onclick = () => showPanel(button.dataset.panel);
  watch(({ faceless, files, ranked, draft }) => [faceless, files, ranked, draft.open_end], draw);
}
