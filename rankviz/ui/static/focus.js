// When the focused control is disabled, hidden or removed, the focus stays in its dialog or its group, where keys still work.
// It does not pass to a neighbour, which one more Enter would press.

/** @param {HTMLElement} node */
const isUsable = (node) => node.checkVisibility({ visibilityProperty: true }) && !node.closest(":disabled, [inert]");

/** @this {HTMLElement} */
function release() {
  if (document.activeElement !== this) this.removeAttribute("tabindex");
}

/** @param {HTMLElement} group */
function hold(group) {
  if (!group.hasAttribute("tabindex")) {
    group.tabIndex = -1;
    // Only while it has the focus, or a click on its background would give it back.
    group.addEventListener("blur", release);
  }
  group.focus({ preventScroll: true });
}

export function keepFocus() {
  /** @type {HTMLElement[]} The last element to have the focus, then those round it. */
  let path = [];
  document.addEventListener("focusin", (event) => {
    path = event.composedPath().filter((node) => node instanceof HTMLElement);
  });
  new MutationObserver(() => {
    if (!path.length || isUsable(path[0])) return;
    const usable = path.filter(isUsable);
    hold(usable.find((node) => node.matches("dialog")) ?? usable[0]);
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["disabled", "hidden", "inert", "class"] });
}
