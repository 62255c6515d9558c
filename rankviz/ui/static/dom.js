// Building and finding elements. Text only ever enters the page as text nodes, never as markup.

/**
 * Typed as always found, since the templates are constant.
 * @template {string} Selector
 * @param {ParentNode} parent
 * @param {Selector} selector
 */
export const within = (parent, selector) => /** @type {ElementFor<Selector>} */ (parent.querySelector(selector));

/**
 * @template {string} Selector
 * @param {Selector} selector
 */
export const $ = (selector) => /** @type {ElementFor<Selector>} */ (document.querySelector(`:is(#rv, #ev) ${selector}`));

/**
 * @template {string} Selector
 * @param {Selector} selector
 */
export const $$ = (selector) => /** @type {ElementFor<Selector>[]} */ ([...document.querySelectorAll(`:is(#rv, #ev) ${selector}`)]);

export const exploreRoot = () => /** @type {HTMLElement} */ ($("#explore").parentElement);

/**
 * Names with a hyphen, and `role`, are attributes; `onclick` and its like are listeners; the others are properties.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {ElementProperties<NoInfer<Tag>>} [properties]
 * @param {...(Node | string | false | null | undefined)} children
 */
export function el(tag, properties, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(/** @type {object} */ (properties ?? {}))) {
    if (name.includes("-") || name === "role") node.setAttribute(name, value);
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else Reflect.set(node, name, value);
  }
  node.append(...children.flatMap((child) => child || []));
  return node;
}

/**
 * Gives back the handler, so that a key can share it.
 * @param {string} selector
 * @param {() => unknown} handler
 */
export function onClick(selector, handler) {
  $(selector).addEventListener("click", handler);
  return handler;
}

/** @param {string} name */
export function icon(name) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const use = document.createElementNS(svg.namespaceURI, "use");
  use.setAttribute("href", `#i-${name}`);
  svg.append(use);
  return svg;
}

/**
 * @param {string} name
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  return el("button", { className: "quiet icon", title: label, "aria-label": label, onclick }, icon(name));
}

/**
 * @param {HTMLElement[]} buttons
 * @param {(button: HTMLElement) => boolean} isPressed
 */
export function press(buttons, isPressed) {
  for (const button of buttons) button.setAttribute("aria-pressed", isPressed(button));
}

/**
 * @param {number} value
 * @param {number} lowest
 * @param {number} highest
 */
export const clamp = (value, lowest, highest) => Math.max(lowest, Math.min(highest, value));

/**
 * Runs the handler named by a plain key press, unless the user is typing or choosing from a list.
 * @param {HTMLElement} target
 * @param {Record<string, (event: KeyboardEvent) => unknown>} handlers
 */
export function onKeys(target, handlers) {
  target.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof Element && event.target.matches("input, select")) return;
    const handler = handlers[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!handler) return;
    event.preventDefault();
    event.stopPropagation();
    handler(event);
  });
}

let choosing = new AbortController();

/**
 * @param {{accept: string, multiple?: boolean}} kinds
 * @param {(files: File[]) => unknown} use
 */
export function chooseFiles({ accept, multiple = false }, use) {
  const picker = Object.assign($("#file-picker"), { accept, multiple, value: "" });
  choosing.abort();
  choosing = new AbortController();
  picker.addEventListener("change", () => picker.files?.length && use([...picker.files]), { signal: choosing.signal });
  picker.click();
}

/** @param {HTMLDialogElement} dialog */
export function equipDialog(dialog) {
  const close = iconButton("close", "Close", () => dialog.close());
  close.classList.add("close");
  dialog.append(close);
  dialog.setAttribute("closedby", "any");
}

let toastTimer = 0;

/** @param {string} selector */
function dropToasts(selector) {
  for (const one of $$(selector)) one.togglePopover(false);
}

export const dropErrorToast = () => dropToasts(".toast.error");

/** @param {string} message */
export function toast(message, { error = false } = {}) {
  const box = $$(".toast").find((one) => one.parentElement?.offsetParent) ?? $(".toast");
  box.textContent = message;
  box.classList.toggle("error", error);
  // Shown afresh, so that it lies above a dialog that opened since.
  box.togglePopover(false);
  box.togglePopover(true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => dropToasts(".toast"), 2000 + 60 * message.length);
}
