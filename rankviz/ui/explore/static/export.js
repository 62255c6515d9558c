// The Export dialog: which photos, as what, and how the export is getting on.

import { $, $$, el } from "../../static/dom.js";
import { startDownloads } from "../../static/download.js";
import { group } from "./order.js";
import { selected } from "./selection.js";
import { act, send, state, url, watch } from "../../static/server.js";
import { counted, describe, number } from "../../static/words.js";

/** @type {Record<string, string>} */
const ABOUT = {
  csv: "A table of each photo’s rank in the whole order, path, score and percentile. Where its number differs from its rank, that too.",
  zip: "Numbered copies of the originals.",
  copies: "Numbered copies of the originals, in a new or empty folder.",
  contact_sheet: "Pages of numbered thumbnails.",
  film: "In the order of the grid, with the best photo of each step. Faces keep their eyes in one place.",
  sidecars: "Star ratings in .xmp files beside the originals, for darktable and, with RAW files other than DNG, Lightroom. You see the changes first.",
};
/** @type {Record<string, string>} */
const ACTIONS = { create: "new", update: "changed", keep: "left as rated", same: "already right", unreadable: "cannot be written" };
/** @type {string | undefined} The export that this page started, and is to download by itself. */
let awaited;
/** @type {string | undefined} The server deletes a download once it is sent. */
let fetched;
/** @type {string | undefined} The export that ran while this page was open, until its result has been shown. */
let unseen;
let choseFirst = false;
let latest = 0;

/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement & HTMLSelectElement} */ ($("#export-form").elements.namedItem(name));
const cuts = () => $$("#export-cuts input");

/** @param {number | null} rating */
const stars = (rating) => (!rating ? "unrated" : rating < 0 ? "rejected" : "★".repeat(rating));

/**
 * @param {string} name
 * @param {number} otherwise
 */
const valid = (name, otherwise) => (field(name).validity.valid ? field(name).valueAsNumber || otherwise : otherwise);

const isFaceless = () => field("part").value === "faceless" || (field("part").value === "selection" && group === "faceless");
const film = () => ({ seconds: valid("seconds", 30), caption: (!$("#export-caption").hidden && field("caption").value) || null });

function part() {
  const kind = field("part").value.replace("faceless", "all");
  const between = [valid("from", 0), valid("to", 0)].sort((a, b) => a - b);
  const best_first = !$("#export-first").hidden && field("first").value === "highest";
  return { kind, between, best_first, faceless: isFaceless(), count: valid("count", 1), files: kind === "selection" ? [...selected.keys()] : [] };
}

// A hidden field is also disabled, so that it cannot hold up the form.
/**
 * @param {string} selector
 * @param {boolean} shown
 */
function reveal(selector, shown) {
  $(selector).hidden = !shown;
  for (const input of $$(`${selector} input`)) input.disabled = !shown;
}

async function drawForm() {
  const { hosted } = state;
  const ranked = state.ranked && !isFaceless();
  allow(field("format"), (format) => ({ zip: !hosted?.on_shared_album, copies: !hosted, sidecars: ranked && !hosted, film: ranked })[format] ?? true);
  const [kind, format] = [field("part").value, field("format").value];
  const copying = ranked && ["zip", "copies"].includes(format);
  reveal("#export-between", kind === "range");
  reveal("#export-count", ["top", "bottom", "spread"].includes(kind));
  const picks = state.narrowing?.picks;
  field("part").options[0].text = picks?.by_hand ? "Your order" : picks?.shown ? `The best ${state.count}` : "The whole order";
  reveal("#export-first", ranked && !picks?.by_hand && !["film", "sidecars"].includes(format));
  reveal("#export-seconds", format === "film");
  reveal("#export-caption", format === "film");
  if (!choseFirst) field("first").value = kind === "top" ? "highest" : "lowest";
  reveal("#export-folder", format === "copies");
  reveal("#export-rate", copying);
  reveal("#export-stars", format === "sidecars" || (copying && field("rate").checked));
  $("#export-about").textContent = ABOUT[format];
  const turn = ++latest;
  const answer = await send("count_export", { part: part(), format, film: film() });
  if (!answer || turn !== latest) return;
  allow(field("caption"), (caption) => caption !== "age" || answer.has_ages);
  cuts().forEach((input, index) => {
    input.defaultValue = String(answer.star_cuts[index]);
  });
  $("#export-go").textContent = format === "film" ? "Make the film" : `${format === "sidecars" ? "Preview for" : "Export"} ${counted(answer.count, "photo")}`;
  $("#export-scope").textContent = answer.notes.join(" ");
  $("#export-faceless").textContent = answer.faceless
    ? `Leaves out ${counted(answer.faceless, "photo")} with no face. “Photos with no face” exports them.` : "";
  $("#export-go").disabled = !answer.count;
}

/**
 * @param {HTMLSelectElement} select
 * @param {(value: string) => boolean} isAllowed
 */
function allow(select, isAllowed) {
  for (const option of select.options) option.hidden = option.disabled = !isAllowed(option.value);
  if (select.selectedOptions[0].disabled) select.selectedIndex = [...select.options].findIndex((option) => !option.disabled);
}

async function open() {
  const { token, running, download } = state.export ?? {};
  const isNews = running || token === unseen || (download && token !== fetched);
  if (token && !isNews) await act("dismiss_export");
  if (state.narrowing?.marks_pending) await act("apply_marks");
  const { ranked, faceless } = state;
  allow(field("part"), (kind) => ({ range: ranked, top: ranked, bottom: ranked, selection: selected.size > 0, faceless: faceless > 0 })[kind] ?? true);
  if (group === "faceless") field("part").value = "faceless";
  else if (field("part").value === "faceless") field("part").value = "all";
  if (state.narrowing?.picks.shown) field("part").value = "all";
  if (selected.size) field("part").value = "selection";
  drawForm();
  $("#export-dialog").showModal();
  drawExport(state);
}

/** @param {Event} event */
async function submit(event) {
  event.preventDefault();
  const format = field("format").value;
  const body = { part: part() };
  if (!$("#export-stars").hidden) {
    Object.assign(body, { stars: cuts().map((input) => input.valueAsNumber), replace_ratings: field("replace").checked });
  }
  if (format === "sidecars") return act("plan_sidecars", body);
  if (format === "copies") return act("export_copies", { ...body, folder: field("folder").value });
  awaited = (await act("export_download", { ...body, format, film: film() }))?.export?.token;
  drawExport(state);
}

/** @param {Export} current */
function summary({ kind, running, finished, error, status, written, plan, problem_count }) {
  if (running) return describe(status);
  if (!finished) return error ?? (["copies", "sidecars"].includes(kind) ? "Stopped. The files already written stay." : "Stopped.");
  if (plan) {
    const counts = Object.entries(plan.counts).map(([action, count]) => `${number(count)} ${ACTIONS[action]}`);
    return `Nothing is written yet. Sidecars: ${counts.join(", ")}.`;
  }
  const photos = counted(written, "photo");
  const done = { sidecars: `Wrote ${counted(written, "sidecar")}.`, film: `Made a film of ${photos}.` }[kind] ?? `Exported ${photos}.`;
  return problem_count ? `${done} ${counted(problem_count, "problem")}:` : done;
}

/** @param {Export} current */
function details({ plan, problems, problem_count }) {
  const rows = plan?.changes.map(({ name, before, after, action, reason }) =>
    [name, reason || (action === "keep" ? `stays ${stars(before)}` : before === after ? `${stars(after)}, flag updated` : `${stars(before)} → ${stars(after)}`)]) ?? problems;
  const all = plan ? Object.entries(plan.counts).reduce((sum, [action, count]) => sum + (action === "same" ? 0 : count), 0) : problem_count;
  return [
    ...rows.map(([name, text]) => el("div", {}, el("b", {}, name), el("span", { className: "muted" }, text))),
    all > rows.length ? el("div", { className: "muted" }, `and ${number(all - rows.length)} more`) : "",
  ];
}

/** @param {State} state */
function drawExport({ export: current }) {
  $("#export-form").hidden = Boolean(current);
  $("#export-result").hidden = !current;
  $("#export span").textContent = current?.running ? "Exporting…" : "Export";
  if (current) {
    const { running, status, plan, token, download, notes } = current;
    if (running) unseen = token;
    else if ($("#export-dialog").open) unseen = undefined;
    $("#export-notes").replaceChildren(...notes.map((note) => el("p", {}, note)));
    const toWrite = (plan?.counts.create ?? 0) + (plan?.counts.update ?? 0);
    $("#export-status").textContent = summary(current);
    $("#export-status").classList.toggle("failed", Boolean(current.error));
    $("#export-bar").hidden = $("#export-stop").hidden = !running;
    $("#export-bar").value = status.total ? status.done / status.total : 0;
    $("#export-back").hidden = running;
    $("#export-details").replaceChildren(...details(current));
    Object.assign($("#export-write"), { hidden: !toWrite, textContent: `Write ${counted(toWrite, "sidecar")}` });
    Object.assign($("#export-download"), { hidden: !download || fetched === token, href: url("exported", { token }), download: download ?? "" });
    if (download && awaited === token && fetched !== token) $("#export-download").click();
  }
}

export function startExport() {
  $("#export").addEventListener("click", open);
  $("#selection-export").addEventListener("click", open);
  field("first").addEventListener("input", () => (choseFirst = true));
  $("#export-form").addEventListener("input", drawForm);
  $("#export-form").addEventListener("submit", submit);
  $("#export-stop").addEventListener("click", () => act("stop_export"));
  $("#export-write").addEventListener("click", () => act("write_sidecars", { token: state.export?.token }));
  $("#export-back").addEventListener("click", () => act("dismiss_export"));
  $("#export-download").addEventListener("click", () => {
    fetched = state.export?.token;
    $("#export-download").hidden = true;
  });
  // A download may still be on its way, so only the next export or "Back" discards it.
  $("#export-dialog").addEventListener("close", () => state.export && !state.export.running && !state.export.download && act("dismiss_export"));
  watch((state) => state.export, drawExport);
  watch(({ album }) => album?.path, () => $("#export-form").reset());
  // Indexing, the folder or another tab may change the order, or the marks, behind the dialog.
  watch(({ album, order, narrowing, marks }) => [album, order, narrowing, marks], ({ album }) => album && $("#export-dialog").open && drawForm());
  startDownloads();
}
