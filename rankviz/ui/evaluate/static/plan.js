// Choosing what to evaluate. Each part is folded to one line that says what is chosen.

import { $, $$, el, iconButton, press, toast } from "../../static/dom.js";
import { ask, send } from "../../static/server.js";
import { counted } from "../../static/words.js";

const SAMPLE = "sample";
const SUITES = { rankability: "Rankability paper", ordinalclip: "OrdinalCLIP paper" };
let choices;
let plan;

const toggled = (list, item) => (list.includes(item) ? list.filter((other) => other !== item) : [...list, item]);
const chosen = (part) => choices[part].filter(({ name }) => plan[part].includes(name));
const chosenDatasets = () => choices.datasets.filter(({ spec }) => plan.datasets.includes(spec));
const settingsInUse = () => [...new Set([...chosen("methods"), ...chosen("studies")].flatMap(({ settings }) => settings))];
const suiteDatasets = () => choices.datasets.filter(({ spec }) => spec !== SAMPLE || choices.datasets.length === 1);

/** The settings that have a value, and that something chosen takes. */
function options() {
  const valuesOf = (name) => (plan.options[name] ?? []).filter((value) => name !== "source" || plan.datasets.includes(value));
  return Object.fromEntries(settingsInUse().map((name) => [name, valuesOf(name)]).filter(([, values]) => values.length));
}

function drawSummaries() {
  const summaries = {
    ...plan,
    datasets: chosenDatasets().map(({ title }) => title),
    settings: [
      plan.budget ? `${plan.budget} budget` : "usual budgets",
      `seed ${plan.seed}`,
      ...(plan.attribute ? [plan.attribute] : []),
      ...Object.entries(options()).map(([name, values]) => (name === "source" ? name : `${name} ${values.join("/")}`)),
    ],
  };
  for (const part of ["datasets", "encoders", "methods", "studies", "settings"]) {
    $(`#ev-chosen-${part}`).textContent = summaries[part].join(", ") || "None";
  }
  const data = choices.datasets.length === 1 ? "the sample album" : `your ${counted(suiteDatasets().length, "data set")}`;
  $("#ev-suite-note").textContent = choices.limits || `Every study, on ${data} and the chosen encoders. Without a GPU, training can take hours.`;
}

function tick(part, value, title, about) {
  const onchange = () => {
    plan[part] = toggled(plan[part], value);
    drawSettings();
  };
  return el("label", { className: "option" },
    el("input", { type: "checkbox", value, checked: plan[part].includes(value), onchange }),
    el("span", {}, el("b", {}, title), el("small", {}, about)));
}

function chip(text, pressed, toggle, title = "") {
  const button = el("button", { className: "chip", title, "aria-pressed": pressed }, el("span", {}, text));
  button.onclick = () => {
    button.ariaPressed = button.ariaPressed !== "true";
    toggle();
    drawSummaries();
  };
  return button;
}

async function reloadDatasets(added = []) {
  choices = (await ask("evaluation_choices")) ?? choices;
  // Real data takes the place of the sample, which is only there to try things on.
  const wanted = added.length ? [...plan.datasets.filter((spec) => spec !== SAMPLE), ...added] : plan.datasets;
  plan.datasets = choices.datasets.map(({ spec }) => spec).filter((spec) => wanted.includes(spec));
  drawDatasets();
  drawSettings();
}

async function addDatasets(event, name) {
  event.preventDefault();
  const box = event.target.querySelector("input");
  event.submitter.disabled = true;
  const reply = await send("add_datasets", { path: box.value, name });
  event.submitter.disabled = false;
  if (!reply) return;
  box.value = "";
  toast(`Found ${counted(reply.added.length, "data set")}.`);
  reloadDatasets(reply.added);
}

function missingRow({ name, title, where, layout }) {
  return el("details", { name: "ev-missing" },
    el("summary", {}, title),
    el("p", { className: "hint" }, `Get it from ${where}.`),
    el("p", { className: "hint" }, `The folder should hold ${layout}.`),
    el("form", { className: "row", onsubmit: (event) => addDatasets(event, name) },
      el("input", { placeholder: "Its folder", "aria-label": `The folder of ${title}`, required: true, spellcheck: false }),
      el("button", {}, "Add")));
}

function drawDatasets() {
  const forget = async (spec) => (await send("forget_dataset", { spec })) && reloadDatasets();
  $("#ev-datasets").replaceChildren(
    ...choices.datasets.map(({ spec, title, place }) =>
      el("div", { className: "dataset" }, tick("datasets", spec, title, place),
        spec !== SAMPLE && iconButton("close", `Take ${title} off this list`, () => forget(spec)))),
  );
  $("#ev-missing-block").hidden = !choices.missing.length;
  $("#ev-missing").replaceChildren(...choices.missing.map(missingRow));
}

function drawEncoders() {
  const names = [...new Set([...Object.keys(choices.encoders), ...plan.encoders])];
  const toggle = (name) => () => (plan.encoders = toggled(plan.encoders, name));
  $("#ev-encoders").replaceChildren(...names.map((name) => chip(name, plan.encoders.includes(name), toggle(name), choices.encoders[name])));
}

async function addEncoder(event) {
  event.preventDefault();
  if (!(await send("check_encoder", { name: $("#ev-encoder").value }))) return;
  plan.encoders = [...new Set([...plan.encoders, $("#ev-encoder").value.trim()])].filter(Boolean);
  $("#ev-encoder").value = "";
  drawEncoders();
  drawSummaries();
}

function drawByPaper(part) {
  const anySuite = chosen(part)[0]?.suite ?? "rankability";
  $(`#ev-${part}`).replaceChildren(
    ...Object.entries(SUITES).map(([suite, paper]) =>
      el("details", { name: `ev-${part}`, open: suite === anySuite }, el("summary", {}, paper),
        el("div", { className: "options" },
          ...choices[part].filter((one) => one.suite === suite).map(({ name, about }) => tick(part, name, name, about))))),
  );
}

function settingRow(name) {
  const { hint, values, numeric, default: usual } = choices.settings[name];
  const given = () => plan.options[name] ?? [];
  const offered = name === "source" ? chosenDatasets().map(({ spec, title }) => [spec, title]) : values?.map((value) => [value, value]);
  const oninput = ({ target }) => {
    // A phrase may hold commas.
    plan.options[name] = target.value.split(numeric ? /[\s,;]/ : ";").map((value) => value.trim()).filter(Boolean);
    drawSummaries();
  };
  const toggle = (value) => () => (plan.options[name] = toggled(given(), value));
  const control = offered
    ? el("div", { className: "chips" }, ...offered.map(([value, text]) => chip(text, given().includes(value), toggle(value))))
    : el("input", { "aria-label": name, value: given().join(numeric ? ", " : "; "), placeholder: usual, spellcheck: false, oninput });
  const about = [hint, offered && usual && `By default, ${usual}`].filter(Boolean).map((text) => `${text}.`).join(" ");
  return el("div", { className: "setting" }, el("b", {}, name), control, el("p", { className: "hint" }, about));
}

function drawSettings() {
  const rows = settingsInUse().map(settingRow);
  const sweeping = "To sweep a method's setting, give it several values: 2, 8, 32, or text; other text. A study takes one.";
  $("#ev-settings").replaceChildren(...rows, el("p", { className: "hint" }, rows.length ? sweeping : ""));
  press($$("#ev-budget button"), (button) => button.value === (plan.budget ?? ""));
  $("#ev-seed").value = plan.seed;
  drawSummaries();
}

function drawLimits() {
  if (!choices.limits) return;
  const ownersOnly = "#ev-add, #ev-add + p, #ev-add-encoder, #ev-add-encoder + p, #ev-budget :not([value=quick]), #ev-budget + p, #ev-attribute-row, .suites > :not(p)";
  for (const part of $$(ownersOnly)) part.style.display = "none";
  choices.missing = [];
  plan.budget = "quick";
}

function drawPlan() {
  drawDatasets();
  drawEncoders();
  drawByPaper("methods");
  drawByPaper("studies");
  drawSettings();
}

function chooseSuite(suite) {
  const studies = choices.studies.filter((study) => study.suite === suite).map(({ name }) => name);
  plan = { ...plan, datasets: suiteDatasets().map(({ spec }) => spec), methods: [], studies };
  drawPlan();
}

export function lockPlan(running) {
  for (const button of [$("#ev-run"), ...$$("[data-suite]")]) button.disabled = running;
}

/** Resolves to whether the choices arrived. */
export async function startPlan(run) {
  if (!(choices = await ask("evaluation_choices"))) return false;
  plan = choices.plan;
  drawLimits();
  plan.datasets = chosenDatasets().map(({ spec }) => spec);
  const runPlan = () => run({ ...plan, studies: chosen("studies").map(({ name }) => name), options: options() });
  $("#ev-run").onclick = runPlan;
  for (const button of $$("[data-suite]")) {
    button.onclick = () => {
      chooseSuite(button.dataset.suite);
      runPlan();
    };
  }
  $("#ev-add").onsubmit = addDatasets;
  $("#ev-add-encoder").onsubmit = addEncoder;
  for (const button of $$("#ev-budget button")) {
    button.onclick = () => {
      plan.budget = button.value || null;
      drawSettings();
    };
  }
  $("#ev-attribute").value = plan.attribute;
  $("#ev-attribute").oninput = ({ target }) => {
    plan.attribute = target.value.trim();
    drawSummaries();
  };
  $("#ev-seed").onchange = ({ target }) => {
    if (target.value && target.reportValidity()) plan.seed = target.valueAsNumber;
    target.value = plan.seed;
    drawSummaries();
  };
  drawPlan();
  return true;
}
