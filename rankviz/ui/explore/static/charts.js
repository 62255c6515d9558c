// The score distribution, and two axes against each other. The figures come from the server.

import { $, clamp } from "../../static/dom.js";
import { axisChoices } from "./axes.js";
import { showInOrder } from "./panels.js";
import { loadPlotly } from "../../static/plotly.js";
import { act, ask, state, thumbnailUrl, watch } from "../../static/server.js";
import { openViewer } from "./viewer.js";
import { ordinal } from "../../static/words.js";

const PREVIEW_GAP = 14;
let latest = 0;

/** @typedef {PlotPoint<[id: string, file: string, name: string, face: number | null]>} PhotoPoint */

/**
 * @param {HTMLElement} node
 * @param {Figure} figure
 * @param {Record<string, (point: PlotPoint<never>, event: MouseEvent) => unknown>} handlers
 */
async function plot(node, { data, layout }, handlers) {
  const Plotly = await loadPlotly();
  /** @param {string} name */
  const colour = (name) => getComputedStyle(node).getPropertyValue(name);
  layout.font = { color: colour("--muted"), family: "system-ui, sans-serif" };
  for (const axis of [layout.xaxis, layout.yaxis]) axis.gridcolor = colour("--well");
  const drawn = await Plotly.react(node, data, layout, { displayModeBar: false, responsive: true });
  for (const [name, handler] of Object.entries(handlers)) {
    drawn.removeAllListeners(`plotly_${name}`);
    drawn.on(`plotly_${name}`, ({ points, event }) => handler(points[0], event));
  }
}

/** @param {PlotPoint<number>} bar */
function showBar({ customdata: position }) {
  showInOrder(position);
}

/**
 * @param {PhotoPoint} point
 * @param {MouseEvent} event
 */
function previewPoint({ customdata: [id, , name, face], x, y }, { clientX, clientY }) {
  const preview = $("#point-preview");
  $("#point-preview img").src = thumbnailUrl({ id, face });
  $("#point-preview figcaption").textContent = `${name}\n${ordinal(x)} across, ${ordinal(y)} up`;
  preview.hidden = false;
  const { width, height } = preview.getBoundingClientRect();
  const left = clientX + PREVIEW_GAP + width < innerWidth ? clientX + PREVIEW_GAP : clientX - PREVIEW_GAP - width;
  Object.assign(preview.style, { left: `${left}px`, top: `${clamp(clientY - height / 2, 0, innerHeight - height)}px` });
}

function hidePreview() {
  $("#point-preview").hidden = true;
}

/** @param {PhotoPoint} point */
async function openPoint({ customdata: [id, file, name] }) {
  hidePreview();
  const found = await ask("position", { file });
  openViewer({ id, file, name, position: null, percentile: null, estimate: null, face: null, ...found });
}

/**
 * One that the album is indexed for already, and that is not the axis in force.
 * @param {string[][]} options
 */
function firstToCompare(options) {
  const preset = state.draft.preset === "quality" ? "preset:aesthetics" : "preset:quality";
  return (options.find(([value]) => value === preset) ?? options[options.length - 1])[0];
}

function offerAxes() {
  const options = axisChoices();
  [$("#compare-x"), $("#compare-y")].forEach((select, side) => {
    const before = select.value;
    select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
    select.value = options.some(([value]) => value === before) ? before : side ? firstToCompare(options) : options[0][0];
  });
}

async function drawCharts() {
  if ($("#charts").hidden) return;
  $("#charts-empty").hidden = state.ranked;
  if (!state.ranked) return;
  offerAxes();
  const turn = ++latest;
  const axes = { x: $("#compare-x").value, y: $("#compare-y").value };
  const [distribution, comparison] = await Promise.all([
    ask("distribution"),
    ask("comparison", axes),
  ]);
  if (turn !== latest) return;
  if (distribution) plot($("#distribution"), distribution, { click: showBar });
  $("#comparison").hidden = !comparison;
  $("#correlation").textContent = comparison?.summary ?? "";
  if (comparison) plot($("#comparison"), comparison.figure, { click: openPoint, hover: previewPoint, unhover: hidePreview });
}

export function startCharts() {
  for (const select of [$("#compare-x"), $("#compare-y")]) {
    select.addEventListener("change", () => act("chart", { x: $("#compare-x").value, y: $("#compare-y").value }).then(drawCharts));
  }
  $('[data-panel="charts"]').addEventListener("click", drawCharts);
  watch(({ order, ranked, saved, sheet, job }) => [order, ranked, saved, sheet.length, job?.running], drawCharts);
}
