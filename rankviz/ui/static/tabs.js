// Gradio's tab bar.

export const EVALUATE_ADDRESS = "#evaluate";

/** @param {string} name */
export function showTab(name) {
  const buttons = [...document.querySelectorAll('#rv-tabs [role="tab"]')];
  const button = buttons.find((one) => one.textContent.trim() === name);
  if (button?.ariaSelected === "true") return;
  if (button instanceof HTMLElement) button.click();
  // While the page loads, the button may not be there yet.
  requestAnimationFrame(() => showTab(name));
}

/**
 * Calls `changed` with whether the tab that holds `root` is showing, each time that changes.
 * @param {HTMLElement} root
 * @param {(showing: boolean) => unknown} changed
 */
export function watchShowing(root, changed) {
  let showing = false;
  new ResizeObserver(() => {
    if (showing === Boolean(root.offsetParent)) return;
    showing = !showing;
    changed(showing);
  }).observe(root);
}
