// Building and finding elements. Text only ever enters the page as text nodes, never as markup.

export const $ = (selector) => document.querySelector(`:is(#rv, #ev) ${selector}`);
export const $$ = (selector) => [...document.querySelectorAll(`:is(#rv, #ev) ${selector}`)];

/** Names with a hyphen, and `role`, are attributes; the others are properties. */
export function el(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children.filter(Boolean));
  return node;
}

export function icon(name) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const use = document.createElementNS(svg.namespaceURI, "use");
  use.setAttribute("href", `#i-${name}`);
  svg.append(use);
  return svg;
}

export function iconButton(name, label, onclick) {
  return el("button", { className: "quiet icon", title: label, "aria-label": label, onclick }, icon(name));
}

export function press(buttons, isPressed) {
  for (const button of buttons) button.setAttribute("aria-pressed", isPressed(button));
}

export const clamp = (value, lowest, highest) => Math.max(lowest, Math.min(highest, value));

/** Runs the handler named by a plain key press, unless the user is typing or choosing from a list. */
export function onKeys(target, handlers) {
  target.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
    const handler = handlers[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!handler) return;
    event.preventDefault();
    event.stopPropagation();
    handler(event);
  });
}

export function chooseFiles({ accept, multiple = false }, use) {
  const picker = Object.assign($("#file-picker"), { accept, multiple, value: "" });
  picker.onchange = () => picker.files.length && use([...picker.files]);
  picker.click();
}

export function equipDialog(dialog) {
  const close = iconButton("close", "Close", () => dialog.close());
  close.classList.add("close");
  dialog.append(close);
  dialog.setAttribute("closedby", "any");
}

let toastTimer;

export const dropErrorToast = () => $$(".toast.error").forEach((one) => one.togglePopover(false));

export function toast(message, { error = false } = {}) {
  const box = $$(".toast").find((one) => one.parentElement.offsetParent) ?? $(".toast");
  box.textContent = message;
  box.classList.toggle("error", error);
  // Shown afresh, so that it lies above a dialog that opened since.
  box.togglePopover(false);
  box.togglePopover(true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $$(".toast").forEach((one) => one.togglePopover(false)), 2000 + 60 * message.length);
}
