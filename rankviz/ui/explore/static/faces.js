// The faces of the photo in the large view: which one is scored, and whether the user chose it.

import { $, el } from "../../static/dom.js";
import { act, ask, state } from "../../static/server.js";

/** @type {Photo | undefined} */
let latest;

/**
 * @param {Photo} photo
 * @param {number} face
 * @param {number[]} box as shares of the photo
 */
function faceButton(photo, face, [left, top, right, bottom]) {
  const chosen = state.draft.chosen_faces[photo.id] === face;
  const title = `Score this photo by face ${face + 1}`;
  const hint = chosen ? "Your choice. Press again to take it back." : "";
  const onclick = () => act("choose_face", { id: photo.id, face: chosen ? null : face });
  const button = el("button", { className: chosen ? "face chosen" : "face", title, "aria-label": title, "aria-description": hint, "aria-pressed": face === photo.face, onclick });
  Object.assign(button.style, { left: `${100 * left}%`, top: `${100 * top}%`, width: `${100 * (right - left)}%`, height: `${100 * (bottom - top)}%` });
  return button;
}

/** @param {Photo} photo */
export async function drawFaces(photo) {
  latest = photo;
  $("#viewer-faces").replaceChildren();
  /** @type {number[][] | null} */
  const boxes = state.draft.view === "faces" ? await ask(`faces/${photo.id}`) : null;
  if (boxes && latest === photo) $("#viewer-faces").replaceChildren(...boxes.map((box, face) => faceButton(photo, face, box)));
}
