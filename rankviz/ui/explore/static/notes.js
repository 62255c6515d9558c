// Under the strip: the evidence that the ends do not show, suggested names, and how far to trust the order.

import { $, el, icon } from "../../static/dom.js";
import { act, ask, state, watch } from "../../static/server.js";

/** @param {State} state */
function drawBalance({ draft }) {
  $("#balance").replaceChildren(
    ...(draft.remark ? [el("span", {}, draft.remark)] : []),
    ...draft.alone.map(({ source, name }) =>
      el("button", { className: "chip", onclick: () => act("keep_only", { source }) }, el("span", {}, `Sort by ${name} alone`)),
    ),
  );
}

/** @param {State} state */
function drawNotes({ draft, encoder, notice, album, awaiting, lack }) {
  $("#notice").className = awaiting.length ? "muted" : "problem";
  $("#notice").textContent = (album && notice) || "";
  $("#left-out").textContent = draft.left_out;
  $("#evidence").replaceChildren(
    ...draft.extras.map(({ kind, index, text }) =>
      el("button", { className: "chip", title: "Remove", "aria-label": `Remove ${text}`, onclick: () => act("forget", { kind, index }) },
        el("span", {}, text), icon("close")),
    ),
  );
  $("#provenance").textContent = draft.figures;
  $("#figures").hidden = !draft.figures;
  $("#estimates").textContent = draft.unit
    ? `Under each percentile is the model's estimate of ${draft.unit}. It may be far off on photos unlike those that it learned from.`
    : "";
  $("#no-text").textContent = encoder.has_text ? "" : `Words and presets are off: ${encoder.name} reads images only. Use photos or labels.`;
  $("#trust").textContent = lack ? "" : draft.trust;
}

/** @param {State} state */
const namingInputs = ({ draft, ranked }) => [draft.low, draft.high, draft.words, ranked];

/** @param {State} state */
async function drawSuggestions({ draft, ranked, encoder }) {
  const askedFor = JSON.stringify(namingInputs(state));
  const unnamed = encoder.has_text && ranked && draft.low.length && draft.high.length && !draft.words.low && !draft.words.high;
  const names = (unnamed && (await ask("suggestions"))) || [];
  if (askedFor !== JSON.stringify(namingInputs(state))) return;
  $("#suggestions").replaceChildren(
    ...(names.length ? [el("span", { className: "muted" }, "Do you mean")] : []),
    ...names.map(({ low, high }) =>
      el("button", { className: "chip", title: "Add these words to the ends", onclick: () => act("set_words", { low, high }) },
        icon("plus"), `${low} → ${high}`),
    ),
  );
}

export function startNotes() {
  watch(({ draft, encoder, notice, lack }) => [draft.extras, draft.figures, draft.trust, draft.unit, draft.left_out, encoder, notice, lack], drawNotes);
  watch(({ draft }) => [draft.remark, draft.alone], drawBalance);
  watch(namingInputs, drawSuggestions);
}
