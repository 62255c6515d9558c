// The score distribution, and two axes against each other. The figures come from the server.

import { $ } from "./dom.js";
import { goTo } from "./grid.js";
import { showPanel } from "./panels.js";
import { loadPlotly } from "./plotly.js";
import { ask, state, watch } from "./server.js";

let latest = 0;

async function plot(node, { data, layout }) {
  const Plotly = await loadPlotly();
  const colour = (name) => getComputedStyle(node).getPropertyValue(name);
  layout.font = { color: colour("--muted"), family: "system-ui, sans-serif" };
  for (const axis of [layout.xaxis, layout.yaxis]) axis.gridcolor = colour("--well");
  await Plotly.react(node, data, layout, { displayModeBar: false, responsive: true });
  node.removeAllListeners("plotly_click");
  node.on("plotly_click", ({ points: [point] }) => {
    if (!Number.isInteger(point.customdata)) return;
    showPanel("order");
    goTo(point.customdata, { mark: true });
  });
}

export function axisChoices() {
  return [
    ["draft:", `This axis: ${state.draft.name}`],
    ...state.sheet.map(({ name }, index) => [`sheet:${index}`, `Sheet: ${name}`]),
    ...state.saved.map((name) => [`saved:${name}`, `Saved: ${name}`]),
    ...state.presets.filter(({ view }) => view === state.draft.view).map(({ name, title }) => [`preset:${name}`, `Preset: ${title}`]),
  ];
}

function offerAxes() {
  const options = axisChoices();
  [$("#compare-x"), $("#compare-y")].forEach((select, side) => {
    const before = select.value;
    select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
    select.value = options.some(([value]) => value === before) ? before : (options[side] ?? options[0])[0];
  });
}

export async function drawCharts() {
  if ($("#charts").hidden) return;
  $("#charts-empty").hidden = state.ranked;
  if (!state.ranked) return;
  offerAxes();
  const turn = ++latest;
  const [distribution, comparison] = await Promise.all([
    ask("distribution"),
    ask("comparison", { x: $("#compare-x").value, y: $("#compare-y").value }),
  ]);
  if (turn !== latest) return;
  if (distribution) plot($("#distribution"), distribution);
  $("#comparison").hidden = !comparison;
  $("#correlation").textContent = comparison?.summary ?? "";
  if (comparison) plot($("#comparison"), comparison.figure);
}

export function startCharts() {
  $("#compare-x").onchange = $("#compare-y").onchange = drawCharts;
  watch(({ order, saved, sheet }) => [order, saved, sheet.length], drawCharts);
}
