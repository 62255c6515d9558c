// The parts of a blend, each with its weight, and what each says of the photo in the large view.

import { axisChoices } from "./axes.js";
import { $, $$, el, iconButton } from "../../static/dom.js";
import { act, ask, state, watch } from "../../static/server.js";
import { ordinal } from "../../static/words.js";

const HEAVIEST = 5;

/**
 * @param {BlendPart} part
 * @param {number} index
 */
function partRow({ name, weight }, index) {
  /** @param {number} weight */
  const weigh = (weight) => act("weigh_part", { index, weight });
  const size = Math.abs(weight);
  const slider = el("input", {
    type: "range", min: "0.5", max: String(Math.max(HEAVIEST, size)), step: "0.5", value: String(size), "aria-label": `Weight of ${name}`,
    onchange: () => weigh(Math.sign(weight) * slider.valueAsNumber),
  });
  return el("div", { className: "part" },
    el("b", {}, name), slider, el("span", { className: "muted" }, `×${size}`),
    iconButton("swap", `Reverse ${name}`, () => weigh(-weight)), iconButton("close", `Take ${name} out of the blend`, () => weigh(0)));
}

/** @param {State} state */
function drawParts({ draft }) {
  const controls = () => $$("#parts :is(input, button)");
  const focused = controls().indexOf(/** @type {HTMLElement} */ (document.activeElement));
  $("#parts").replaceChildren(...draft.parts.map(partRow));
  controls()[focused]?.focus();
  $("#refine").hidden = draft.parts.length > 0; // a blend follows its weights
}

function drawChoices() {
  const others = axisChoices().filter(([value]) => value !== "draft:");
  $("#blend").replaceChildren(new Option("Blend with…", ""), ...others.map(([value, text]) => new Option(text, value)));
}

/** @type {Photo} */
let latest;

/** @param {Photo} photo */
export async function drawReasons(photo) {
  latest = photo;
  const reasons = state.draft.parts.length && photo.percentile !== null ? await ask(`why/${photo.id}`) : [];
  if (latest !== photo) return;
  /** @param {Reason} reason */
  const said = ({ name, weight, percentile }) => `${name}${weight === 1 ? "" : ` ×${weight}`}: ${percentile === null ? "no face, so average" : ordinal(percentile)}`;
  $("#viewer-why").textContent = (reasons ?? []).map(said).join(" · ");
}

export function startBlend() {
  $("#blend").addEventListener("change", async () => {
    if ($("#blend").value) await act("blend_with", { axis: $("#blend").value });
    $("#blend").value = "";
  });
  watch(({ draft }) => draft.parts, drawParts);
  watch(({ saved, sheet, encoder }) => [saved, sheet.map(({ name }) => name), encoder], drawChoices);
  watch(({ ranked }) => ranked, ({ ranked }) => ($("#blend").disabled = !ranked));
}
