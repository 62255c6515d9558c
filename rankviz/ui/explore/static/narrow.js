// Narrowing the album: the panel of filters, the chips of those in force, and stacking.

import { axisChoices } from "./axes.js";
import { $, $$, el, icon } from "../../static/dom.js";
import { showRefusal } from "./refusals.js";
import { act, ask, state, thumbnailUrl, watch } from "../../static/server.js";
import { counted, number, ordinal, scope } from "../../static/words.js";

const TYPING_MS = 500;
const SLIDING_MS = 60;
const MARK_NAMES = { kept: "Kept", "not-rejected": "Not rejected", unmarked: "Unmarked", rejected: "Rejected" };
/** @type {Record<string, string>} */
export const JUNK_NAMES = { screenshots: "Screenshots", documents: "Documents and receipts", blurred: "Blurred", dark: "Too dark", copies: "Spare copies" };
/** @type {FilterChoices} */
let choices = { folders: [], dates: null, stars: [], rated_by_user: false, keywords: [], people: [] };
/** @type {Partial<WantedFilter>} */
let changes = {};
let sending = false;
const USUAL_STRICTNESS = 50;

/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement} */ ($(`#narrow-panel [name="${name}"]`));

/** @param {number} count */
const starsName = (count) => `${"★".repeat(count)}${count < 5 ? " or more" : ""}`;

/**
 * Changes made while one is under way are sent together, so that a slider never builds a backlog.
 * @param {Partial<WantedFilter>} change
 */
export async function narrow(change) {
  // A cut-off that suited some words says nothing about others.
  if ("text" in change || "like" in change) changes.strictness = USUAL_STRICTNESS;
  Object.assign(changes, change);
  if (sending) return;
  sending = true;
  while (Object.keys(changes).length && state.narrowing) {
    const names = Object.keys(changes);
    const wanted = { ...state.narrowing.wanted, ...changes };
    changes = {};
    const boxes = names.map(field).filter((box) => box?.type === "text");
    /** @param {Error} error */
    const refuse = (error) => showRefusal($("#narrow-problem"), boxes, error.message);
    if (!(await act("narrow", { wanted }, boxes.length ? refuse : undefined))) continue;
    for (const box of boxes) box.ariaInvalid = null;
    if (!$("#narrow-panel [aria-invalid]")) $("#narrow-problem").textContent = "";
  }
  sending = false;
  drawFields();
}

/** @param {boolean} shown */
export function showNarrowPanel(shown) {
  $("#narrow-panel").hidden = !shown;
  $("#narrow").setAttribute("aria-expanded", shown);
  if (shown) loadChoices();
}

/**
 * @param {string} name
 * @param {string} any
 * @param {string[][]} options
 */
function offer(name, any, options) {
  field(name).replaceChildren(new Option(any, ""), ...options.map(([value, text]) => new Option(text, value)));
  field(name).closest(".field")?.toggleAttribute("hidden", !options.length);
}

/** @param {Narrowing} narrowing */
function offerAxes({ wanted, axis_name }) {
  // "This axis" is fixed when chosen, so a later one must be a choice of its own.
  const axes = axisChoices().filter(([value]) => value !== "draft:" || state.ranked);
  const held = wanted.axis;
  const options = axes.map(([value, text]) => [value === "draft:" ? `draft:${state.draft.step}` : value, text]);
  if (held && !options.some(([value]) => value === held)) options.unshift([held, axis_name ?? ""]);
  offer("axis", "Any", options);
}

function drawFields() {
  if (!state.narrowing) return;
  const { wanted } = state.narrowing;
  /** @type {Record<string, unknown>} */
  const values = { ...wanted, from: wanted.between[0], to: wanted.between[1], min_stars: wanted.min_stars || "" };
  for (const input of /** @type {HTMLInputElement[]} */ ($$("#narrow-panel [name]"))) {
    const usersOwn = input.ariaInvalid || (input === document.activeElement && !input.matches("select"));
    if (!usersOwn) input.value = String(values[input.name] ?? "");
  }
  $("#narrow-words").hidden = !state.encoder.has_text;
  $("#narrow-cut-off").hidden = !wanted.text.trim() && !wanted.like;
  $("#narrow-between").hidden = !wanted.axis;
}

function drawChoices() {
  if (!state.narrowing) return;
  offer("folder", "Any", choices.folders);
  offer("min_stars", "Any", choices.stars.map((count) => [String(count), starsName(count)]));
  offer("keyword", "Any", choices.keywords.map((tag) => [tag, tag]));
  offer("person", "Anyone", choices.people.map((tag) => [tag, tag]));
  offer("mark", "Any", Object.entries(MARK_NAMES));
  offerAxes(state.narrowing);
  $("#narrow-dates").hidden = !choices.dates;
  [field("since").placeholder, field("until").placeholder] = choices.dates ?? ["", ""];
  $("#label-dates").hidden = !choices.dates;
  $("#label-stars").hidden = !choices.rated_by_user;
  drawFields();
}

async function loadChoices() {
  choices = (await ask("filter_choices")) ?? choices;
  drawChoices();
}

/**
 * For each filter in force: its name, and the change that removes it.
 * @param {Narrowing} narrowing
 */
function activeFilters({ wanted, axis_name, caption, person }) {
  const folder = choices.folders.find(([value]) => value === wanted.folder)?.[1] ?? wanted.folder;
  /** @type {([text: string, removal: Partial<WantedFilter>, photo?: {id: string, face?: number}] | "" | 0 | null)[]} */
  const filters = [
    wanted.text.trim() && [state.awaiting.includes("filter") ? `${wanted.text} (not in use yet)` : caption, { text: "" }],
    wanted.like && ["Like this photo", { like: null }, { id: wanted.like }],
    wanted.folder && [`In ${folder}`, { folder: "" }],
    wanted.since.trim() && [`From ${wanted.since}`, { since: "" }],
    wanted.until.trim() && [`Until ${wanted.until}`, { until: "" }],
    wanted.min_stars && [starsName(wanted.min_stars), { min_stars: 0 }],
    wanted.keyword && [`Keyword ${wanted.keyword}`, { keyword: "" }],
    (wanted.person || wanted.faces.length) && [
      wanted.person ? `With ${wanted.person}` : "This person",
      { person: "", faces: [] },
      person?.faces.map(([id, face]) => ({ id, face }))[0],
    ],
    wanted.junk && [JUNK_NAMES[wanted.junk], { junk: null }],
    wanted.mark && [MARK_NAMES[wanted.mark], { mark: null }],
    wanted.axis && [`${axis_name}: ${wanted.between.map(ordinal).join(" to ")}`, { axis: "", between: [0, 100] }],
  ];
  return filters.filter((filter) => Array.isArray(filter));
}

/** @param {Partial<WantedFilter>} change */
function remove(change) {
  $("#narrow").focus({ preventScroll: true });
  narrow(change);
}

/** @param {State} state */
function drawChips({ narrowing }) {
  if (!narrowing) return;
  const filters = activeFilters(narrowing);
  const removeAll = () => remove(Object.assign({}, ...filters.map(([, change]) => change)));
  $("#filters").replaceChildren(
    ...filters.map(([text, change, photo]) =>
      el("button", { className: "chip", title: "Remove", "aria-label": `Remove ${text}`, onclick: () => remove(change) },
        photo && el("img", { src: thumbnailUrl(photo), alt: "" }), el("span", {}, text), icon("close")),
    ),
    ...(filters.length > 1 ? [el("button", { className: "quiet small", onclick: removeAll }, "Remove all")] : []),
  );
  if (!sending) drawFields();
}

/** @param {State} state */
function drawCount({ narrowing, album, count }) {
  if (!narrowing || !album) return;
  const { filtering, passing, folded } = narrowing;
  const photos = filtering ? `${number(passing)} of ${counted(album.photos, "photo")}` : counted(passing, "photo");
  $("#narrow-count").textContent = folded && !narrowing.picks.shown && count < passing ? `${photos}, stacked into ${number(count)}` : filtering || folded ? photos : "";
  $("#narrow-undated").hidden = !narrowing.undated;
  $("#narrow-undated").textContent = `${counted(narrowing.undated, "undated photo")} left out`;
  $("#stack-bursts").setAttribute("aria-pressed", narrowing.stack);
  $("#apply-marks").hidden = !narrowing.marks_pending;
  $(".middle .arrow small").textContent = `evenly spaced through ${scope()}`;
}

/** @param {NearMiss} last */
const takeIn = ({ strictness }) => narrow({ strictness });

/** @param {State} state */
function drawNearMisses({ narrowing }) {
  const misses = narrowing?.near_misses ?? [];
  $("#near-misses").hidden = !misses.length;
  $("#take-in").textContent = misses.length > 1 ? "Include these" : "Include it";
  $("#near-photos").replaceChildren(
    ...misses.map((miss, at) =>
      el("button", { title: `Include ${miss.name}${at ? " and those before it" : ""}`, onclick: () => takeIn(miss) },
        el("img", { src: thumbnailUrl(miss), alt: miss.name })),
    ),
  );
}

function narrowBetween() {
  const ends = [field("from"), field("to")];
  const [from, to] = ends.map((end) => end.valueAsNumber).sort((a, b) => a - b);
  if (ends.every((end) => end.reportValidity())) narrow({ between: [from, to] });
}

/**
 * @param {number} milliseconds
 * @param {() => unknown} run
 */
function afterPause(milliseconds, run) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(run, milliseconds);
  };
}

export function startNarrow() {
  $("#narrow").addEventListener("click", () => showNarrowPanel(Boolean($("#narrow-panel").hidden)));
  $("#stack-bursts").addEventListener("click", () => act("set_stack", { stack: !state.narrowing?.stack }));
  $("#apply-marks").addEventListener("click", () => act("apply_marks"));
  $("#take-in").addEventListener("click", () => state.narrowing?.near_misses.slice(-1).forEach(takeIn));
  $("#label-dates").addEventListener("click", () => act("use_own_labels", { kind: "dates" }));
  $("#label-stars").addEventListener("click", () => act("use_own_labels", { kind: "stars" }));
  field("text").addEventListener("focus", () => ask("warm_up"));
  field("text").addEventListener("input", afterPause(TYPING_MS, () => narrow({ text: field("text").value })));
  field("strictness").addEventListener("input", afterPause(SLIDING_MS, () => narrow({ strictness: field("strictness").valueAsNumber })));
  for (const name of ["folder", "since", "until", "keyword"]) field(name).addEventListener("change", () => narrow({ [name]: field(name).value }));
  field("person").addEventListener("change", () => narrow({ person: field("person").value, faces: [] }));
  field("min_stars").addEventListener("change", () => narrow({ min_stars: Number(field("min_stars").value) }));
  field("mark").addEventListener("change", () => narrow({ mark: /** @type {WantedFilter["mark"]} */ (field("mark").value || null) }));
  field("axis").addEventListener("change", () => narrow({ axis: field("axis").value, between: [50, 100] }));
  for (const name of ["from", "to"]) field(name).addEventListener("change", narrowBetween);
  watch(({ album }) => album?.path, () => showRefusal($("#narrow-problem"), $$("#narrow-panel input"), ""));
  watch(({ album, job, revision }) => [album?.path, job?.running || revision], ({ album }) => album && loadChoices());
  watch(({ saved, sheet, draft, ranked }) => [saved, sheet.length, draft.name, draft.step, ranked], drawChoices);
  watch(({ narrowing, awaiting }) => [narrowing?.wanted, narrowing?.caption, narrowing?.person, awaiting], drawChips);
  watch(({ narrowing }) => narrowing?.near_misses, drawNearMisses);
  watch(({ narrowing, album, count }) => [narrowing, album, count], drawCount);
}
