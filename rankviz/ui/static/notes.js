// Under the strip: the evidence that the ends do not show, suggested names, and how far to trust the order.

import { $, el, icon } from "./dom.js";
import { act, ask, state, watch } from "./server.js";

function fitNotes() {
  $("#notes").hidden = [...$("#notes").children].every((part) => !part.childNodes.length);
}

function drawNotes({ draft, encoder }) {
  $("#evidence").replaceChildren(
    ...draft.extras.map(({ kind, index, text }) =>
      el("button", { className: "chip", title: "Remove", "aria-label": `Remove ${text}`, onclick: () => act("forget", { kind, index }) },
        el("span", {}, text), icon("close")),
    ),
  );
  $("#provenance").textContent = draft.provenance ?? "";
  $("#estimates").textContent = draft.unit
    ? `Under each percentile is the model's estimate of ${draft.unit}. It may be far off on photos unlike those that it learned from.`
    : "";
  $("#no-text").textContent = encoder.has_text ? "" : `Words and presets are off: ${encoder.name} reads images only. Use photos or labels.`;
  $("#trust").textContent = draft.trust ?? "";
  fitNotes();
}

const namingInputs = ({ draft, ranked }) => [draft.low, draft.high, draft.words, ranked];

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
  fitNotes();
}

export function startNotes() {
  watch(({ draft, encoder }) => [draft.extras, draft.provenance, draft.trust, draft.unit, encoder], drawNotes);
  watch(namingInputs, drawSuggestions);
}
