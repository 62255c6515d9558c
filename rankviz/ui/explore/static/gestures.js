// Long presses, swipes, drags and pinches, from pointer events.

const LONG_PRESS_MS = 450;
const STILL_PIXELS = 8;
const SWIPE_PIXELS = 48;

/** @type {(one: MouseEvent, other: MouseEvent) => number} */
const distance = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);

/**
 * @param {HTMLElement} node
 * @param {() => boolean} gestured whether the press that just ended was a gesture, and so no click
 */
function dropClickAfter(node, gestured) {
  node.addEventListener("click", (event) => event.detail && gestured() && event.stopImmediatePropagation(), true);
}

/**
 * With a finger only.
 * @param {HTMLElement} node
 * @param {() => unknown} pressed
 */
export function onLongPress(node, pressed) {
  /** @type {PointerEvent | null} */
  let start = null;
  let timer = 0;
  let held = false;
  const cancel = () => clearTimeout(timer);
  node.addEventListener("pointerdown", (event) => {
    cancel();
    [start, held] = [event.pointerType === "touch" ? event : null, false];
    if (!start) return;
    timer = setTimeout(() => {
      held = true;
      pressed();
    }, LONG_PRESS_MS);
  });
  node.addEventListener("pointermove", (event) => start && distance(start, event) > STILL_PIXELS && cancel());
  node.addEventListener("pointerup", cancel);
  node.addEventListener("pointercancel", cancel);
  node.addEventListener("contextmenu", (event) => start && event.preventDefault());
  dropClickAfter(node, () => held);
}

/**
 * @param {HTMLElement} node
 * @param {(by: number) => unknown} swiped with 1 for a swipe to the left, and −1 for one to the right
 */
export function onSwipe(node, swiped) {
  /** @type {PointerEvent | null} */
  let start = null;
  node.addEventListener("pointerdown", (event) => (start = event.pointerType === "touch" && event.isPrimary ? event : null));
  node.addEventListener("pointerup", ({ clientX, clientY }) => {
    if (!start) return;
    const [left, up] = [start.clientX - clientX, start.clientY - clientY];
    if (Math.abs(left) > Math.max(SWIPE_PIXELS, Math.abs(up))) swiped(Math.sign(left));
  });
}

/**
 * @param {HTMLElement} node
 * @param {{drag: (right: number, down: number) => void, pinch: (factor: number, x: number, y: number) => void}} handlers
 */
export function followGestures(node, { drag, pinch }) {
  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  let travelled = 0;
  node.addEventListener("pointerdown", (event) => {
    if (event.isPrimary) {
      pointers.clear();
      travelled = 0;
    }
    pointers.set(event.pointerId, event);
    if (event.target instanceof Element) event.target.setPointerCapture(event.pointerId);
  });
  node.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before || !event.buttons) return;
    pointers.set(event.pointerId, event);
    travelled += distance(before, event);
    drag((event.clientX - before.clientX) / pointers.size, (event.clientY - before.clientY) / pointers.size);
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    if (!other || !distance(before, other)) return;
    pinch(distance(event, other) / distance(before, other), (event.clientX + other.clientX) / 2, (event.clientY + other.clientY) / 2);
  });
  node.addEventListener("pointerup", (event) => pointers.delete(event.pointerId));
  node.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  dropClickAfter(node, () => travelled > STILL_PIXELS);
}
