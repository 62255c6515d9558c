// The sweep's eyes. Loaded before the page's own scripts; it watches, and operates no control.

/** @typedef {HTMLInputElement & HTMLOptionElement} Control Any kind, of which these have the most to read. */

Reflect.set(window, "sweep", (() => {
  const CONTROLS = "button, a[href], input, textarea, option, summary, [contenteditable], [role=button], [role=slider], [tabindex='0']";
  const BOXES = "textarea, input:not([type=checkbox], [type=radio], [type=range], [type=file], [type=hidden])";
  // A longer run of alike controls is a list that one function drew, and its first two stand for it.
  const LONGEST_GROUP = 4;
  const LONGEST_MENU = 10;
  // Timers up to this long are pauses before work. Longer ones poll, or take a message away.
  const LONGEST_PAUSE_MS = 500;

  const clickable = new WeakSet();
  const { addEventListener } = EventTarget.prototype;
  /** @type {typeof addEventListener} */
  EventTarget.prototype.addEventListener = function (type, listener, options) {
    if (type === "click" && options !== true) clickable.add(this);
    addEventListener.call(this, type, listener, options);
  };

  /**
   * The grid listens for its tiles.
   * @param {HTMLElement} node
   */
  function takesClicks(node) {
    return node.matches(".tile") || (node.id !== "grid" && (clickable.has(node) || Boolean(node.onclick)));
  }

  const pending = new Set();
  const { fetch, setTimeout, clearTimeout } = window;
  window.fetch = (address, ...rest) => {
    const reply = fetch(address, ...rest);
    if (!String(address).includes("/rv/")) return reply;
    pending.add(reply);
    reply.then((response) => response.clone().blob()).catch(() => {}).then(() => pending.delete(reply));
    return reply;
  };
  window.setTimeout = (run, delay = 0, ...rest) => {
    const timer = setTimeout(() => {
      pending.delete(timer);
      if (typeof run === "function") run(...rest);
    }, delay);
    if (delay <= LONGEST_PAUSE_MS) pending.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => {
    pending.delete(timer);
    clearTimeout(timer);
  };

  let refusals = 0;
  document.addEventListener("invalid", () => refusals++, true);

  /** @param {string} selector */
  const all = (selector) => /** @type {Control[]} */ ([...document.querySelectorAll(selector)]);
  /** @param {Element} node */
  const shows = (node) => node.checkVisibility({ visibilityProperty: true });

  /**
   * @param {Element | null} node
   * @returns {string}
   */
  function selectorOf(node) {
    if (!node) return ":root";
    if (node.id) return `#${CSS.escape(node.id)}`;
    if (node.role === "tab") return "[role=tab]";
    const name = node.getAttribute("name");
    const detail = name ? `[name="${name}"]` : node.classList.length ? `.${CSS.escape(node.classList[0])}` : "";
    return `${selectorOf(node.parentElement)} > ${node.localName}${detail}`;
  }

  /** @param {Control} node */
  function locate(node) {
    const selector = selectorOf(node);
    const alike = all(selector);
    const index = alike.indexOf(node);
    const sampled = index < 2 || alike.length <= (node.matches("option") ? LONGEST_MENU : LONGEST_GROUP);
    return { selector, sampled, address: `${selector} >> nth=${index}` };
  }

  /** @param {Control} node */
  function kindOf(node) {
    if (node.matches(BOXES)) return "box";
    if (node.localName === "option") return "option";
    if (node.matches("[type=range], [role=slider]")) return "slider";
    if (node.matches("[type=checkbox], [aria-pressed]")) return "switch";
    return node.form && node.type === "submit" ? "submit" : "button";
  }

  /** @param {Control} node */
  function describe(node) {
    const holder = /** @type {Control} */ (node.closest("select") ?? node);
    const modal = all(":modal").at(-1);
    const disabled = node.hidden || node.matches(":disabled") || holder.closest("[inert], :disabled, [aria-disabled=true]");
    if (disabled || !shows(holder) || (modal && !modal.contains(node))) return null;
    const { address, sampled } = locate(node);
    if (!sampled) return null;
    return {
      address,
      target: locate(holder).address,
      kind: kindOf(node),
      label: node.label ?? (node.ariaLabel || (node.labels?.[0] ?? node).textContent.trim() || node.title).slice(0, 60),
      chosen: node.matches("option:checked, [aria-pressed=true], [aria-selected=true], [aria-current=true]"),
      open: node.matches("[aria-expanded=true], details[open] > summary, :checked"),
      in_form: Boolean(holder.form),
      focusable: all(locate(holder).selector).some((alike) => alike.tabIndex >= 0),
      roving: node.hasAttribute("tabindex"),
      has_key: node.matches("[aria-keyshortcuts], :has(kbd)"),
    };
  }

  const tabStops = new Set();
  let tabbing = false;
  document.addEventListener("keydown", (event) => (tabbing = event.key === "Tab"), true);
  document.addEventListener("pointerdown", () => (tabbing = false), true);
  document.addEventListener("focusin", ({ target }) => tabbing && tabStops.add(locate(/** @type {Control} */ (target)).address), true);

  let lastClick = 0;
  window.addEventListener("click", () => (lastClick = performance.now()), true);

  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

  return {
    /**
     * What can be used now, and every dialog and text box that exists, in sight or not.
     * @param {string} within
     */
    look(within) {
      const parts = all(":is(#rv, #ev) :not(svg *), [role=tab]");
      const controls = parts.filter((node) => node.closest(within) && (node.matches(CONTROLS) || takesClicks(node)));
      return {
        controls: controls.map(describe).filter(Boolean),
        existing: parts.filter((node) => node.matches(`dialog, ${BOXES}`)).map(locate).filter(({ sampled }) => sampled).map(({ address }) => address),
        dialogs: all("dialog[open]").map((dialog) => locate(dialog).address),
      };
    },

    /** Where photos are judged, the page takes a click that comes any sooner for half of a double click. */
    async glance() {
      if (!all(":is(#viewer, #refine-dialog)[open]").length) return;
      const { GLANCE_MS } = await import(`${location.origin}/rv/explore/static/pacing.js`);
      while (performance.now() <= lastClick + GLANCE_MS) await frame();
    },

    tabStops: () => [...tabStops],

    /** The page and the server's state, as one number. Focus and hover are no part of it. */
    async appearance() {
      const state = await (await fetch("/rv/api/state")).text();
      const markup = all("#rv, #ev").map((root) => shows(root) && root.outerHTML.replace(/ tabindex="-?\d"/g, ""));
      const text = JSON.stringify([state, markup, all(":popover-open").length, scrollY, refusals]);
      let hash = 0;
      for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
      return hash;
    },

    /** A message that is left up would time out during the next gesture, and pass for its effect. */
    dropMessages() {
      for (const toast of all(".toast:popover-open")) toast.hidePopover();
    },

    /** Resolves, once the page has nothing in hand, to whether it shows a job in progress. */
    async rest() {
      for (let quiet = 0; quiet < 2; quiet = pending.size ? 0 : quiet + 1) await frame();
      return all("progress").some(shows);
    },
  };
})());
