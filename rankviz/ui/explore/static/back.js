// The browser's Back closes an open dialog, and leaves the app only when there is none.

import { $, $$ } from "../../static/dom.js";

// One entry in the history serves every dialog. It stays when one is closed in another way, since going
// back takes time and would race with whatever the user does next.
function addEntry() {
  if (!$("dialog[open]") || history.state === "dialog") return;
  history.replaceState("under dialog", "");
  history.pushState("dialog", "");
}

function goBack() {
  if (history.state !== "under dialog") return;
  const open = $$("dialog[open]");
  for (const dialog of open) dialog.close();
  if (!open.length) history.back();
}

export function startBack() {
  // Or Back would scroll away from the photo that the large view ended on.
  history.scrollRestoration = "manual";
  const observer = new MutationObserver(addEntry);
  for (const dialog of $$("dialog")) observer.observe(dialog, { attributeFilter: ["open"] });
  window.addEventListener("popstate", goBack);
}
