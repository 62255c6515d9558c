// Inside another page, such as a Space's, where Gradio turns the frame's scrolling off and sizes it to its content.

import { $ } from "./dom.js";

export const framed = window.parent !== window;

/** What scrolls the app. Either way, it fills the window. */
export const scroller = framed ? document.body : window;

// Gradio fits a page with this attribute to the part of the outer page that is in sight. base.css does the rest.
document.documentElement.toggleAttribute("data-gradio-cover", framed);

/**
 * Some browsers keep a site's cookie only when it is not in a frame.
 * @param {Error} refusal
 */
export function offerOwnTab(refusal) {
  const link = Object.assign(document.createElement("a"), { href: location.href, target: "_blank", textContent: "Open rankviz in its own tab" });
  $("#hosted-note").replaceChildren(refusal.message, link);
}
