// Where an axis comes from and where it is kept: presets, label files and saved axes.

import { $, chooseFiles, el, icon, iconButton, toast } from "../../static/dom.js";
import { act, state, upload, url, watch } from "../../static/server.js";

/** @returns {string[][]} the value and the text of every axis that a list can offer */
export function axisChoices() {
  return [
    ["draft:", `This axis: ${state.draft.name}`],
    ...state.sheet.map(({ name }, index) => [`sheet:${index}`, `Sheet: ${name}`]),
    ...state.saved.map((name) => [`saved:${name}`, `Saved: ${name}`]),
    ...(state.encoder.has_text ? state.presets : []).map(({ name, title }) => [`preset:${name}`, `Preset: ${title}`]),
  ];
}

/** @param {State} state */
function drawPresets({ presets, draft, encoder }) {
  if (!$("#presets").children.length) {
    $("#presets").append(...presets.map(({ name, title }) => el("button", { className: "chip", onclick: () => act("use_preset", { name }) }, title)));
  }
  presets.forEach(({ name, about }, index) => {
    const chip = Object.assign($("#presets").children[index], { title: about, disabled: !encoder.has_text });
    chip.setAttribute("aria-pressed", name === draft.preset);
  });
  // On a phone the row scrolls sideways, and the preset in use may lie beyond its edge.
  const [row, pressed] = [$("#presets"), $('#presets [aria-pressed="true"]')].map((node) => node?.getBoundingClientRect());
  if (pressed) $("#presets").scrollLeft += Math.max(pressed.right - row.right, 0) + Math.min(pressed.left - row.left, 0);
}

/** @param {string} name */
function savedRow(name) {
  const use = async () => (await act("use_saved", { name })) && $("#saved-dialog").close();
  const remove = () => confirm(`Delete the axis “${name}”? This cannot be undone.`) && act("delete_saved", { name });
  return el("div", {},
    el("button", { className: "quiet grow", onclick: use }, el("span", {}, name)),
    el("a", { className: "button quiet", href: url("axis", { name }), download: "", "aria-label": `Export ${name}` }, icon("download"), "Export"),
    iconButton("close", `Delete ${name}`, remove));
}

/** @param {State} state */
function drawSaved({ saved }) {
  $("#saved-count").textContent = String(saved.length || "");
  const nothing = el("p", { className: "muted" }, "Nothing yet. Sort an album, then choose “Save axis”.");
  $("#saved").replaceChildren(...(saved.length ? saved.map(savedRow) : [nothing]));
}

/** @param {string} name */
const loosely = (name) => name.trim().replace(/\s+/g, " ").toLowerCase();
const nameIsTaken = () => state.saved.map(loosely).includes(loosely($("#save-name").value));

/** Enter never replaces an axis: that takes the button that says so. */
function warnOfReplacing() {
  $("#save-taken").hidden = !nameIsTaken();
  $("#save-confirm").disabled = nameIsTaken();
}

function askForName() {
  $("#save-name").value = state.draft.save_as;
  warnOfReplacing();
  $("#save-dialog").showModal();
  $("#save-name").select();
}

/** @param {boolean} overwrite */
async function save(overwrite) {
  if (!(await act("save", { name: $("#save-name").value, overwrite }))) return;
  $("#save-dialog").close();
  toast("Saved under “My axes”.");
}

export function startAxes() {
  $("#save").addEventListener("click", askForName);
  $("#save-name").addEventListener("input", warnOfReplacing);
  $("#save-form").addEventListener("submit", (event) => {
    event.preventDefault();
    save(false);
  });
  $("#save-replace").addEventListener("click", () => save(true));
  $("#show-saved").addEventListener("click", () => $("#saved-dialog").showModal());
  $("#import-axis").addEventListener("click", () =>
    chooseFiles({ accept: ".json" }, async ([file]) => (await upload("axis", file)) && $("#saved-dialog").close()));
  $("#choose-labels").addEventListener("click", () => chooseFiles({ accept: ".csv,.tsv,.txt" }, ([file]) => upload("labels", file)));
  watch(({ draft, encoder }) => [draft.preset, encoder], drawPresets);
  watch(({ saved }) => saved, drawSaved);
}
