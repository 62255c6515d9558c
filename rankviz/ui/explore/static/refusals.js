// What was typed and refused stays in its box, with the reason beside it, until it is put right.

/**
 * @param {HTMLElement} line where the reason goes
 * @param {HTMLInputElement[]} boxes
 * @param {string} reason empty once there is none
 */
export function showRefusal(line, boxes, reason) {
  line.textContent = reason;
  for (const box of boxes) box.ariaInvalid = reason ? "true" : null;
}
