// The faces of the photo in the large view: which one is scored, and whose album this should be.

import { $, el, onClick, toast } from "../../static/dom.js";
import { ruleOut } from "./people.js";
import { act, ask, send, state, watch } from "../../static/server.js";

/** @type {Photo} */
let latest;
/** @type {() => unknown} */
let onNarrowed;

/**
 * @param {number[]} box as shares of the photo
 * @param {ElementProperties<"button">} properties
 */
function faceButton([left, top, right, bottom], properties) {
  const button = el("button", { className: "face", "aria-label": properties.title ?? "", ...properties });
  Object.assign(button.style, { left: `${100 * left}%`, top: `${100 * top}%`, width: `${100 * (right - left)}%`, height: `${100 * (bottom - top)}%` });
  return button;
}

/**
 * @param {Photo} photo
 * @param {number} face
 * @returns {ElementProperties<"button">}
 */
function scoring({ id, face: scored }, face) {
  const person = state.narrowing?.person;
  if (person) {
    const name = person.name || "the person";
    const onclick = async () => (await act("answer_person", { id, face, is_them: true })) && toast(`This face now counts as ${name}.`);
    return { title: `Face ${face + 1} is ${name}`, "aria-pressed": face === scored, onclick };
  }
  const chosen = state.draft.chosen_faces[id] === face;
  return {
    className: chosen ? "face chosen" : "face",
    title: `Score this photo by face ${face + 1}`,
    "aria-description": chosen ? "Your choice. Press again to take it back." : "",
    "aria-pressed": face === scored,
    onclick: () => act("choose_face", { id, face: chosen ? null : face }),
  };
}

/** @param {Photo} photo */
export async function drawFaces(photo) {
  if (photo.id === latest?.id && isPicking()) return;
  latest = photo;
  $("#viewer-person").setAttribute("aria-pressed", false);
  $("#viewer-faces").replaceChildren();
  /** @type {number[][] | null} */
  const boxes = state.draft.view === "faces" ? await ask(`faces/${photo.id}`) : null;
  if (boxes && latest === photo && !isPicking()) $("#viewer-faces").replaceChildren(...boxes.map((box, face) => faceButton(box, scoring(photo, face))));
}

const isPicking = () => $("#viewer-person").ariaPressed === "true";

function stopPicking() {
  $("#viewer-person").setAttribute("aria-pressed", false);
}

/** @param {number} face */
async function onlyPerson(face) {
  if (await act("only_person", { id: latest.id, face })) onNarrowed();
}

async function pickPerson() {
  const { id } = latest;
  const boxes = await send("find_faces", { id });
  if (!boxes || latest.id !== id) return;
  if (!boxes.length) return toast("No face was found in this photo.");
  if (boxes.length === 1) return onlyPerson(0);
  $("#viewer-person").setAttribute("aria-pressed", true);
  $("#viewer-faces").replaceChildren(...boxes.map((box, face) => faceButton(box, { title: `Only person ${face + 1}`, onclick: () => onlyPerson(face) })));
  $("#viewer-faces button").focus();
  toast("Click their face.");
}

/** @param {() => unknown} leave the large view, once the album is narrowed */
export function startFaces(leave) {
  onNarrowed = leave;
  onClick("#viewer-person", () => {
    if (state.narrowing?.person) return ruleOut(latest);
    if (!isPicking()) return pickPerson();
    stopPicking();
    return drawFaces(latest);
  });
  $("#viewer").addEventListener("close", stopPicking);
  watch(({ narrowing }) => narrowing?.person?.name ?? null, ({ narrowing }) => {
    $("#viewer-person").textContent = narrowing?.person ? `Not ${narrowing.person.name || "this person"}` : "Only this person";
  });
}
