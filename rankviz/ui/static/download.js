// Links that save a file. Left to itself, a browser would save a refusal too, and show no reason.

import { dropErrorToast, el, toast } from "./dom.js";

const KEPT_MS = 60_000;
const underWay = new Set();

/** @param {string} address */
async function save(address) {
  const response = await fetch(address).catch(() => {
    throw new Error("rankviz is not answering. Is it still running?");
  });
  if (!response.ok) {
    const body = await response.json().catch(() => ({}));
    throw new Error(body.error ?? `The download failed (${response.status}).`);
  }
  const name = response.headers.get("Content-Disposition")?.split("''")[1] ?? "";
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: decodeURIComponent(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

/** @param {string} address */
export async function saveFrom(address) {
  if (underWay.has(address)) return;
  underWay.add(address);
  dropErrorToast();
  await save(address).catch((error) => toast(error.message, { error: true }));
  underWay.delete(address);
}

export function startDownloads() {
  document.addEventListener("click", async (event) => {
    // A streamed file is already made, and may be too large to hold in memory.
    const link = event.target instanceof Element && event.target.closest(":is(#rv, #ev) a[download]:not([data-streamed])");
    const address = link instanceof HTMLAnchorElement && link.href;
    if (!address) return;
    event.preventDefault();
    await saveFrom(address);
  });
}
