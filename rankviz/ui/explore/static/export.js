// The Export dialog: which photos, as what, and how the export is getting on.

import { $, $$, el } from "../../static/dom.js";
import { startDownloads } from "../../static/download.js";
import { selected } from "./selection.js";
import { act, send, state, url, watch } from "../../static/server.js";
import { counted, describe, number } from "../../static/words.js";

const ABOUT = {
  csv: "A table of each photo’s rank in the whole order, path, score and percentile. Where its number differs from its rank, that too.",
  zip: "Numbered copies of the originals.",
  copies: "Numbered copies of the originals, in a new or empty folder.",
  contact_sheet: "Pages of numbered thumbnails.",
  sweep: "An animation from the low end to the high end, of up to 120 photos.",
  sidecars: "Star ratings in .xmp files beside the originals, for darktable and, with RAW files, Lightroom. You see the changes first.",
};
const ACTIONS = { create: "new", update: "changed", keep: "left as rated", same: "already right", unreadable: "unreadable" };
let awaited = null; // the export that this page started, and is to download by itself
let fetched = null; // the server deletes a download once it is sent
let unseen = null; // the export that ran while this page was open, until its result has been shown
let choseFirst = false;
let latest = 0;

const field = (name) => $("#export-form").elements[name];
const cuts = () => $$("#export-cuts input");
const stars = (rating) => (!rating ? "unrated" : rating < 0 ? "rejected" : "★".repeat(rating));
const valid = (name, otherwise) => (field(name).validity.valid ? field(name).valueAsNumber || otherwise : otherwise);

function part() {
  const kind = field("part").value;
  const between = [valid("from", 0), valid("to", 0)].sort((a, b) => a - b);
  const best_first = !$("#export-first").hidden && field("first").value === "highest";
  return { kind, between, best_first, count: valid("count", 1), files: kind === "selection" ? [...selected.keys()] : [] };
}

// A hidden field is also disabled, so that it cannot hold up the form.
function reveal(selector, shown) {
  $(selector).hidden = !shown;
  for (const input of $$(`${selector} input`)) input.disabled = !shown;
}

async function drawForm() {
  const [kind, format] = [field("part").value, field("format").value];
  const copying = state.ranked && ["zip", "copies"].includes(format);
  reveal("#export-between", kind === "range");
  reveal("#export-count", ["top", "spread"].includes(kind));
  reveal("#export-first", state.ranked && !["sweep", "sidecars"].includes(format));
  if (!choseFirst) field("first").value = kind === "top" ? "highest" : "lowest";
  reveal("#export-folder", format === "copies");
  reveal("#export-rate", copying);
  reveal("#export-stars", format === "sidecars" || (copying && field("rate").checked));
  $("#export-about").textContent = ABOUT[format];
  const turn = ++latest;
  const answer = await send("count_export", { part: part(), format });
  if (!answer || turn !== latest) return;
  cuts().forEach((input, index) => (input.defaultValue = answer.star_cuts[index]));
  $("#export-go").textContent = `${format === "sidecars" ? "Preview for" : "Export"} ${counted(answer.count, "photo")}`;
  $("#export-scope").textContent = answer.notes.join(" ");
  $("#export-faceless").textContent = answer.faceless
    ? `Leaves out ${counted(answer.faceless, "photo")} with no face. To include them, sort by the whole photo.` : "";
  $("#export-go").disabled = !answer.count;
}

function allow(select, isAllowed) {
  for (const option of select.options) option.hidden = option.disabled = !isAllowed(option.value);
  if (select.selectedOptions[0].disabled) select.selectedIndex = [...select.options].findIndex((option) => !option.disabled);
}

async function open() {
  const { token, running, download } = state.export ?? {};
  const isNews = running || token === unseen || (download && token !== fetched);
  if (token && !isNews) await act("dismiss_export");
  if (state.narrowing.marks_pending) await act("apply_marks");
  const { ranked, hosted } = state;
  allow(field("part"), (kind) => ({ range: ranked, top: ranked, selection: selected.size > 0 })[kind] ?? true);
  allow(field("format"), (format) => ({ zip: !hosted?.on_shared_album, copies: !hosted, sidecars: ranked && !hosted, sweep: ranked })[format] ?? true);
  if (selected.size) field("part").value = "selection";
  drawForm();
  $("#export-dialog").showModal();
  drawExport(state);
}

async function submit(event) {
  event.preventDefault();
  const format = field("format").value;
  const body = { part: part() };
  if (!$("#export-stars").hidden) {
    Object.assign(body, { stars: cuts().map((input) => input.valueAsNumber), replace_ratings: field("replace").checked });
  }
  if (format === "sidecars") return act("plan_sidecars", body);
  if (format === "copies") return act("export_copies", { ...body, folder: field("folder").value });
  awaited = (await act("export_download", { ...body, format }))?.export.token;
  drawExport(state);
}

function summary({ kind, running, finished, error, status, written, plan, problem_count }) {
  if (running) return describe(status);
  if (!finished) return error ?? (["copies", "sidecars"].includes(kind) ? "Stopped. The files already written stay." : "Stopped.");
  if (plan) {
    const counts = Object.entries(plan.counts).map(([action, count]) => `${number(count)} ${ACTIONS[action]}`);
    return `Nothing is written yet. Sidecars: ${counts.join(", ")}.`;
  }
  const done = kind === "sidecars" ? `Wrote ${counted(written, "sidecar")}.` : `Exported ${counted(written, "photo")}.`;
  return problem_count ? `${done} ${counted(problem_count, "problem")}:` : done;
}

function details({ plan, problems, problem_count }) {
  const rows = plan?.changes.map(({ name, before, after, action, reason }) =>
    [name, reason || (action === "keep" ? `stays ${stars(before)}` : `${stars(before)} → ${stars(after)}`)]) ?? problems;
  const all = plan ? Object.entries(plan.counts).reduce((sum, [action, count]) => sum + (action === "same" ? 0 : count), 0) : problem_count;
  return [
    ...rows.map(([name, text]) => el("div", {}, el("b", {}, name), el("span", { className: "muted" }, text))),
    all > rows.length ? el("div", { className: "muted" }, `and ${number(all - rows.length)} more`) : "",
  ];
}

function drawExport({ export: current }) {
  const wasInside = $("#export-dialog").contains(document.activeElement);
  $("#export-form").hidden = Boolean(current);
  $("#export-result").hidden = !current;
  $("#export span").textContent = current?.running ? "Exporting…" : "Export";
  if (current) {
    const { running, status, plan, token, download, notes } = current;
    if (running) unseen = token;
    else if ($("#export-dialog").open) unseen = null;
    $("#export-notes").textContent = notes.join(" ");
    const toWrite = (plan?.counts.create ?? 0) + (plan?.counts.update ?? 0);
    $("#export-status").textContent = summary(current);
    $("#export-status").classList.toggle("failed", Boolean(current.error));
    $("#export-bar").hidden = $("#export-stop").hidden = !running;
    $("#export-bar").value = status.total ? status.done / status.total : 0;
    $("#export-back").hidden = running;
    $("#export-details").replaceChildren(...details(current));
    Object.assign($("#export-write"), { hidden: !toWrite, textContent: `Write ${counted(toWrite, "sidecar")}`, onclick: () => act("write_sidecars", { token }) });
    Object.assign($("#export-download"), { hidden: !download || fetched === token, href: url("exported", { token }), download: download ?? "" });
    if (download && awaited === token && fetched !== token) $("#export-download").click();
  }
  if (wasInside && !document.activeElement.offsetParent) $("#export-dialog").focus();
}

export function startExport() {
  $("#export").onclick = $("#selection-export").onclick = open;
  $("#export-dialog").tabIndex = -1;
  field("first").oninput = () => (choseFirst = true);
  $("#export-form").oninput = drawForm;
  $("#export-form").onsubmit = submit;
  $("#export-stop").onclick = () => act("stop_export");
  $("#export-back").onclick = () => act("dismiss_export");
  $("#export-download").onclick = () => {
    fetched = state.export.token;
    $("#export-download").hidden = true;
  };
  // A download may still be on its way, so only the next export or "Back" discards it.
  $("#export-dialog").onclose = () => state.export && !state.export.running && !state.export.download && act("dismiss_export");
  watch((state) => state.export, drawExport);
  watch(({ album }) => album?.path, () => $("#export-form").reset());
  // Indexing, the folder or another tab may change the order, or the marks, behind the dialog.
  watch(({ album, order, narrowing, marks }) => [album, order, narrowing, marks], ({ album }) => album && $("#export-dialog").open && drawForm());
  startDownloads();
}
