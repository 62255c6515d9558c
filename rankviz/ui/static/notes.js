// Under the strip: the evidence that the ends do not show, suggested names, and how far to trust the order.

import { $, el, icon } from "./dom.js";
import { act, ask, state, watch } from "./server.js";

function fitNotes() {
  $("#notes").hidden = [...$("#notes").children].every((part) => !part.childNodes.length);
}

function drawNotes({ draft }) {
  $("#evidence").replaceChildren(
    ...draft.extras.map(({ kind, index, text }) =>
      el("button", { className: "chip", title: "Remove", "aria-label": `Remove ${text}`, onclick: () => act("forget", { kind, index }) },
        el("span", {}, text), icon("close")),
    ),
  );
  $("#provenance").textContent = draft.provenance ?? "";
  $("#trust").textContent = draft.trust ?? "";
  fitNotes();
}

const namingInputs = ({ draft, ranked }) => [draft.low, draft.high, draft.words, ranked];

async function drawSuggestions({ draft, ranked }) {
  const askedFor = JSON.stringify(namingInputs(state));
  const unnamed = ranked && draft.low.length && draft.high.length && !draft.words.low && !draft.words.high;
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
  watch(({ draft }) => [draft.extras, draft.provenance, draft.trust], drawNotes);
  watch(namingInputs, drawSuggestions);
}
