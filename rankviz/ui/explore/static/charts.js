// The score distribution, and two axes against each other. The figures come from the server.

import { $, clamp } from "../../static/dom.js";
import { goTo } from "./grid.js";
import { showPanel } from "./panels.js";
import { loadPlotly } from "../../static/plotly.js";
import { act, ask, state, thumbnailUrl, watch } from "../../static/server.js";
import { openViewer } from "./viewer.js";
import { ordinal } from "../../static/words.js";

const PREVIEW_GAP = 14;
let latest = 0;

async function plot(node, { data, layout }, handlers) {
  const Plotly = await loadPlotly();
  const colour = (name) => getComputedStyle(node).getPropertyValue(name);
  layout.font = { color: colour("--muted"), family: "system-ui, sans-serif" };
  for (const axis of [layout.xaxis, layout.yaxis]) axis.gridcolor = colour("--well");
  await Plotly.react(node, data, layout, { displayModeBar: false, responsive: true });
  for (const [name, handler] of Object.entries(handlers)) {
    node.removeAllListeners(`plotly_${name}`);
    node.on(`plotly_${name}`, ({ points, event }) => handler(points[0], event));
  }
}

function showBar({ customdata: position }) {
  showPanel("order");
  goTo(position, { mark: true });
}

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

async function openPoint({ customdata: [id, file, name] }) {
  hidePreview();
  const found = await ask("position", { file });
  openViewer({ id, file, name, position: null, percentile: null, estimate: null, face: null, ...found });
}

export function axisChoices() {
  return [
    ["draft:", `This axis: ${state.draft.name}`],
    ...state.sheet.map(({ name }, index) => [`sheet:${index}`, `Sheet: ${name}`]),
    ...state.saved.map((name) => [`saved:${name}`, `Saved: ${name}`]),
    ...(state.encoder.has_text ? state.presets : []).map(({ name, title }) => [`preset:${name}`, `Preset: ${title}`]),
  ];
}

/** One that the album is indexed for already, and that is not the axis in force. */
function firstToCompare(options) {
  const preset = state.draft.preset === "quality" ? "preset:aesthetics" : "preset:quality";
  return (options.find(([value]) => value === preset) ?? options.at(-1))[0];
}

function offerAxes() {
  const options = axisChoices();
  [$("#compare-x"), $("#compare-y")].forEach((select, side) => {
    const before = select.value;
    select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
    select.value = options.some(([value]) => value === before) ? before : side ? firstToCompare(options) : options[0][0];
  });
}

export async function drawCharts() {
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
  watch(({ order, saved, sheet, job }) => [order, saved, sheet.length, job?.running], drawCharts);
}
