// The faces that Narrow offers, and the dialog in which one person is named, checked, merged and forgotten.

import { $, el, onClick, onKeys, toast, within } from "../../static/dom.js";
import { narrow } from "./narrow.js";
import { act, ask, send, state, thumbnailUrl, watch } from "../../static/server.js";
import { counted, number } from "../../static/words.js";

const WHILE_SEARCHING_MS = 5000;
/** @type {People} */
let found = { offered: [], searched: true };
let loadedAt = 0;
/** @type {[string, number] | null} */
let asked = null;
/** @type {{face: [string, number], skipped: boolean, was: true | null}[]} */
let history = [];
/** Whom the history is about. */
let about = "";
let waiting = false;

/** @param {[string, number]} face */
const faceUrl = ([id, face]) => thumbnailUrl({ id, face });

/** @param {Person} person */
function personButton({ name, faces, photos }) {
  const wanted = state.narrowing?.wanted;
  const chosen = name ? wanted?.person === name : String(wanted?.faces) === String(faces);
  const onclick = () => narrow(chosen ? { person: "", faces: [] } : { person: name, faces: name ? [] : faces });
  const title = `${name || "Not named yet"}: ${counted(photos, "photo")}`;
  return el("button", { className: "person", title, "aria-label": title, "aria-pressed": chosen, onclick },
    faces.length ? el("img", { src: faceUrl(faces[0]), alt: "" }) : el("i", {}, [...name][0]),
    el("span", { className: name ? "" : "muted" }, name || number(photos)));
}

function drawPeople() {
  const at = [...$("#people").children].indexOf(/** @type {Element} */ (document.activeElement));
  $("#people").replaceChildren(...found.offered.map(personButton));
  /** @type {HTMLElement | undefined} */ ($("#people").children[at])?.focus();
  $("#find-people").hidden = found.searched || Boolean(state.narrowing?.seeks_faces && state.job?.running);
  $("#people-note").textContent = found.offered.length || !$("#find-people").hidden ? ""
    : found.searched ? "No face recurs. To pick one, open a photo and choose Only this person." : "Looking for faces…";
}

async function loadPeople() {
  if (!state.album || $("#narrow-panel").hidden) return;
  loadedAt = performance.now();
  found = (await ask("people")) ?? found;
  drawPeople();
}

/** @param {State} state */
function drawPerson({ narrowing }) {
  const person = narrowing?.person;
  $("#check-person").hidden = !person;
  if (!person) return $("#person-dialog").close();
  $("#check-person").textContent = person.name ? "Check or rename" : "Name and check";
  $("#person-portrait").src = faceUrl(person.faces[0]);
  $("#person-title").textContent = person.name || "Who is this?";
  $("#person-question").textContent = `Is this ${person.name || "them too"}?`;
  const answers = history.filter(({ skipped }) => !skipped).length;
  $("#person-status").textContent = `${counted(person.photos, "photo")}. ${answers ? `${counted(answers, "answer")} so far.` : "A dozen answers find most of the rest."}`;
  $("#person-undo").disabled = !history.length;
  $("#person-forget").hidden = !person.name;
}

/** @param {[string, number] | null} face */
function showQuestion(face) {
  asked = face;
  $("#person-asking").hidden = !face;
  if (face) [$("#person-face").src, $("#person-photo").src] = [faceUrl(face), thumbnailUrl({ id: face[0] })];
  drawPerson(state);
}

const nextQuestion = async () => showQuestion(await send("person_question", { passing_over: history.slice(-1000).map(({ face }) => face) }));

/**
 * A key pressed before the next face shows is dropped: it would answer for one not yet seen.
 * @param {() => Promise<unknown>} work
 */
const alone = (work) => async () => {
  if (waiting) return;
  waiting = true;
  await work();
  waiting = false;
};

const chosenPerson = () => JSON.stringify([state.narrowing?.wanted.person, state.narrowing?.wanted.faces]);

function dropOthersHistory() {
  if (about !== chosenPerson()) history = [];
  about = chosenPerson();
}

/**
 * @param {[string, number]} face
 * @param {boolean | null} is_them null skips it
 * @param {true | null} was what Undo goes back to
 */
async function tell(face, is_them, was = null) {
  dropOthersHistory();
  if (is_them !== null && !(await act("answer_person", { id: face[0], face: face[1], is_them }))) return false;
  about = chosenPerson(); // a first answer gives them a name
  history.push({ face, skipped: is_them === null, was });
  return true;
}

/** @param {boolean | null} is_them */
const answer = (is_them) =>
  alone(async () => {
    if (!asked) return;
    if (await tell(asked, is_them)) await nextQuestion();
  });

/** @param {Photo} photo */
export async function ruleOut({ id }) {
  const face = await ask(`their_face/${id}`);
  const before = state.narrowing?.person?.photos ?? 0;
  if (!face || !(await tell(face, false, true))) return;
  const others = before - (state.narrowing?.person?.photos ?? 0) - 1;
  toast(`Taken out${others > 0 ? `, with ${counted(others, "photo")} like it` : ""}. You can undo that under Check or rename.`);
}

const takeBack = alone(async () => {
  const last = history.pop();
  if (!last) return;
  if (!last.skipped) await act("answer_person", { id: last.face[0], face: last.face[1], is_them: last.was });
  showQuestion(last.face);
});

async function saveName(merge = false) {
  /** @param {Error} error */
  const offerMerge = ({ message }) => {
    $("#person-taken").hidden = !message.startsWith("You already know");
    within($("#person-taken"), "span").textContent = `${message} Is this the same person?`;
    if ($("#person-taken").hidden) toast(message, { error: true });
  };
  if (!(await act("name_person", { name: $("#person-name").value, merge }, offerMerge))) return;
  about = chosenPerson();
  $("#person-name").value = state.narrowing?.person?.name ?? "";
  $("#person-taken").hidden = true;
  toast(merge ? "They are now one person." : "The name is saved, for every album.");
  await nextQuestion();
  $("#person-asking").focus();
}

async function openPerson() {
  const name = state.narrowing?.person?.name ?? "";
  dropOthersHistory();
  $("#person-name").value = name;
  $("#person-taken").hidden = $("#person-forgetting").hidden = true;
  await nextQuestion();
  $("#person-dialog").showModal();
  $(name && asked ? "#person-asking" : "#person-name").focus();
}

export function startPeople() {
  /** @type {(handler: () => unknown) => (event: KeyboardEvent) => unknown} */
  const once = (handler) => (event) => event.repeat || handler();
  onKeys($("#person-dialog"), {
    y: once(onClick("#person-yes", answer(true))),
    n: once(onClick("#person-no", answer(false))),
    s: once(onClick("#person-skip", answer(null))),
    z: onClick("#person-undo", takeBack),
  });
  $("#person-form").addEventListener("submit", (event) => {
    event.preventDefault();
    saveName();
  });
  $("#person-name").addEventListener("input", () => ($("#person-taken").hidden = true));
  onClick("#person-merge", () => saveName(true));
  onClick("#person-forget", () => ($("#person-forgetting").hidden = !$("#person-forgetting").hidden));
  onClick("#person-forget-yes", async () => (await act("forget_person")) && toast("Forgotten. Names in the files themselves stay."));
  onClick("#check-person", openPerson);
  onClick("#find-people", () => act("find_people"));
  onClick("#narrow", loadPeople);
  watch(({ narrowing }) => narrowing?.person, drawPerson);
  watch(({ album, job, revision, narrowing }) => [album?.path, job?.running || revision, narrowing?.person, narrowing?.seeks_faces], loadPeople);
  watch(({ job }) => job, () => performance.now() - loadedAt > WHILE_SEARCHING_MS && state.narrowing?.seeks_faces && loadPeople());
}
