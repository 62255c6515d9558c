// The results of a run: the report, what failed, and the axes that were fitted.

import { $, $$, el, toast } from "../../static/dom.js";
import { scroller } from "../../static/frame.js";
import { loadPlotly } from "../../static/plotly.js";
import { act, ask, refresh, send } from "../../static/server.js";
import { showTab } from "../../static/tabs.js";
import { counted, number } from "../../static/words.js";

const NOTHING = { html: "", failed: [], axes: [] };
const MOST_AXES_SHOWN = 12;
let wanted = null;
let drawn = null;
let fetching = false;

async function plot(node) {
  const Plotly = await loadPlotly();
  if (!node.isConnected) return;
  const { data, layout } = JSON.parse(node.dataset.figure);
  layout.font = { color: getComputedStyle(node).getPropertyValue("--muted"), family: "system-ui, sans-serif" };
  Plotly.newPlot(node, data, layout, { displayModeBar: false, responsive: true });
}

const chartsInSight = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    chartsInSight.unobserve(target);
    plot(target);
  }
}, { rootMargin: "300px" });

// Each section's markup as it came, since a drawn chart no longer equals it.
const sources = new WeakMap();

/** Sections that did not change stay as they are, with their charts and their scrolling. */
function drawReport(html) {
  const report = $("#ev-report");
  // The only markup that the page takes in. The server has escaped all text in it.
  const fresh = [...el("template", { innerHTML: html }).content.children];
  const old = new Map([...report.children].map((section) => [sources.get(section), section]));
  const sections = fresh.map((section) => {
    const source = section.outerHTML;
    const kept = old.get(source) ?? section;
    old.delete(source);
    sources.set(kept, source);
    return kept;
  });
  for (const section of [...report.children].filter((child) => !sections.includes(child))) {
    for (const chart of section.querySelectorAll(".js-plotly-plot")) window.Plotly.purge(chart);
    section.remove();
  }
  sections.forEach((section, at) => report.children[at] === section || report.insertBefore(section, report.children[at] ?? null));
  report.hidden = !sections.length;
  chartsInSight.disconnect();
  for (const chart of $$("#ev-report .chart:not(.js-plotly-plot)")) {
    chart.style.height = `${JSON.parse(chart.dataset.figure).layout.height}px`;
    chartsInSight.observe(chart);
  }
}

function axisRow({ key, name, srcc }) {
  const open = async () => {
    if (!(await act("open_result", { key }))) return;
    showTab("Explore");
    scroller.scrollTo(0, 0);
  };
  const save = async () => {
    const saved = await send("save_result", { key });
    if (!saved) return;
    toast(`Saved as “${saved.name}”, under “My axes” in Explore.`);
    refresh();
  };
  return el("div", {},
    el("span", { className: "grow" }, name),
    srcc !== null && el("span", { className: "muted" }, `SRCC ${srcc.toFixed(3)}`),
    el("button", { className: "small", onclick: open }, "Open in Explore"),
    el("button", { className: "small", onclick: save }, "Save as axis"));
}

function draw({ html, failed, axes }) {
  $("#ev-failed-block").hidden = !failed.length;
  $("#ev-failed-title").textContent = `${counted(failed.length, "result")} failed`;
  $("#ev-failed").replaceChildren(...failed.map(({ name, why }) => el("div", {}, el("b", {}, name), el("span", {}, why))));
  $("#ev-axes-block").hidden = !axes.length;
  $("#ev-axes-title").textContent = `Sort photos by a fitted axis (${number(axes.length)})`;
  // A long list folds away whole, so that the report stays in sight.
  const many = axes.length > MOST_AXES_SHOWN;
  if (many !== $("#ev-axes").children.length > MOST_AXES_SHOWN) $("#ev-axes-block").open = !many;
  $("#ev-axes").replaceChildren(...axes.map(axisRow));
  drawReport(html);
}

/** One request at a time, however fast the results come. */
export async function drawResults(version) {
  wanted = version;
  if (fetching) return;
  fetching = true;
  while (drawn !== wanted) {
    const asked = wanted;
    const results = asked ? await ask("evaluation_results") : NOTHING;
    if (!results) break;
    draw(results);
    drawn = asked;
  }
  fetching = false;
}
