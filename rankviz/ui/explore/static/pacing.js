// Drops the clicks and key repeats that would act on something that the user has not yet seen.

/** Longer than a double tap, and shorter than the gap in steady tapping at three a second. */
export const GLANCE_MS = 280;
const SAME_SPOT_PIXELS = 32;
const JUDGES = "#viewer-keep, #viewer-reject, #viewer-unmark, #refine-left, #refine-right, #refine-same, #refine-skip";
const SHOWS_ANOTHER = `${JUDGES}, #viewer .step, #viewer-undo, #refine-undo`;
const NEVER_TWICE = "#viewer-image, #viewer-faces, button.primary";

/** @type {{event: MouseEvent, dialog: Element | null, showedAnother: boolean} | undefined} */
let last;

/**
 * @param {MouseEvent} event
 * @param {Element} target
 */
function isHasty(event, target) {
  if (!last) return false;
  const soon = event.timeStamp - last.event.timeStamp < GLANCE_MS;
  if (soon && last.showedAnother && target.closest(JUDGES)) return true;
  const sameSpot = Math.hypot(event.clientX - last.event.clientX, event.clientY - last.event.clientY) < SAME_SPOT_PIXELS;
  // The first half of a double click may have opened or closed a dialog.
  if (target.closest("dialog") !== last.dialog) return sameSpot && (event.detail === 2 || (soon && Boolean(target.closest("#viewer"))));
  return event.detail > 1 && Boolean(target.closest(NEVER_TWICE));
}

/** @param {MouseEvent} event */
function onClick(event) {
  const { target, detail } = event;
  if (!detail || !(target instanceof Element)) return; // from a key
  if (isHasty(event, target)) {
    event.preventDefault();
    event.stopPropagation();
  } else last = { event, dialog: target.closest("dialog"), showedAnother: Boolean(target.closest(SHOWS_ANOTHER)) };
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.repeat && event.key === "Enter" && event.target instanceof HTMLButtonElement) event.preventDefault();
}

export function startPacing() {
  document.addEventListener("click", onClick, true);
  document.addEventListener("keydown", onKey, true);
}
