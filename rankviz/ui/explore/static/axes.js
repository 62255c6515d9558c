// Where an axis comes from and where it is kept: presets, label files and saved axes.

import { $, chooseFiles, el, icon, iconButton, toast } from "../../static/dom.js";
import { act, state, upload, url, watch } from "../../static/server.js";

function drawPresets({ presets, draft, encoder }) {
  if (!$("#presets").children.length) {
    $("#presets").append(...presets.map(({ name, title }) => el("button", { className: "chip", onclick: () => act("use_preset", { name }) }, title)));
  }
  presets.forEach(({ name, provenance }, index) => {
    const chip = Object.assign($("#presets").children[index], { title: provenance, disabled: !encoder.has_text });
    chip.setAttribute("aria-pressed", name === draft.preset);
  });
}

function savedRow(name) {
  const use = async () => (await act("use_saved", { name })) && $("#saved-dialog").close();
  const remove = () => confirm(`Delete the axis “${name}”? This cannot be undone.`) && act("delete_saved", { name });
  return el("div", {},
    el("button", { className: "quiet grow", onclick: use }, el("span", {}, name)),
    el("a", { className: "button quiet", href: url("axis", { name }), download: "", "aria-label": `Export ${name}` }, icon("download"), "Export"),
    iconButton("close", `Delete ${name}`, remove));
}

function drawSaved({ saved }) {
  $("#saved-count").textContent = saved.length || "";
  const nothing = el("p", { className: "muted" }, "Nothing yet. Sort an album, then choose “Save axis”.");
  $("#saved").replaceChildren(...(saved.length ? saved.map(savedRow) : [nothing]));
}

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

async function save(overwrite) {
  if (!(await act("save", { name: $("#save-name").value, overwrite }))) return;
  $("#save-dialog").close();
  toast("Saved under “My axes”.");
}

export function startAxes() {
  $("#save").onclick = askForName;
  $("#save-name").oninput = warnOfReplacing;
  $("#save-form").onsubmit = (event) => {
    event.preventDefault();
    save(false);
  };
  $("#save-replace").onclick = () => save(true);
  $("#show-saved").onclick = () => $("#saved-dialog").showModal();
  $("#import-axis").onclick = () =>
    chooseFiles({ accept: ".json" }, async ([file]) => (await upload("axis", file)) && $("#saved-dialog").close());
  $("#choose-labels").onclick = () => chooseFiles({ accept: ".csv,.tsv,.txt" }, ([file]) => upload("labels", file));
  watch(({ draft, encoder }) => [draft.preset, encoder], drawPresets);
  watch(({ saved }) => saved, drawSaved);
}
