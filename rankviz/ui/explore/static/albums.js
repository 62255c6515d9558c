// Opening an album: by path, by browsing, from the recent ones, from dropped photos, or the sample.

import { $, chooseFiles, el, exploreRoot, icon, toast } from "../../static/dom.js";
import { acceptDrops } from "./drag.js";
import { copyDropped, startDropped } from "./dropped.js";
import { act, ask, watch } from "../../static/server.js";
import { counted, number, partlySorted } from "../../static/words.js";

export const PHOTO_TYPES = "image/*,.heic,.heif,.jxl,.psd,.psb";
const SKIPPED_LISTED = 500;

/**
 * @param {string} action
 * @param {object} [body]
 */
async function open(action, body) {
  $("#opener").inert = true;
  const opened = await act(action, body);
  $("#opener").inert = false;
  if (opened) $("#album-dialog").close();
}

/** @param {File[]} files */
async function openDropped(files) {
  if (!files.length) return toast("There are no files in what was dropped.");
  const { drop, reasons } = await copyDropped(files);
  if (drop) await open("open_drop", { drop });
  else if (reasons.length) {
    const listed = reasons.slice(0, SKIPPED_LISTED).map(([name, reason]) => ({ name, reason }));
    drawSkipped({ files: listed, more: reasons.length - listed.length, absent_bytes: 0 });
  } else toast("No album was opened: the photos did not all arrive.", { error: true });
}

/** @param {string} path */
async function browse(path) {
  const listing = await ask("folders", { path });
  if (!listing) return;
  /** @type {(symbol: string, name: string, target: string) => HTMLElement} */
  const entry = (symbol, name, target) =>
    el("button", { className: "quiet", onclick: () => browse(target) }, icon(symbol), el("span", {}, name));
  const list = $("#folders");
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(
    ...(listing.parent ? [entry("up", "Up one folder", listing.parent)] : []),
    ...listing.folders.map((folder) => entry("folder", folder.name, folder.path)),
  );
  $("#folder").value = listing.path;
  showFolders(true);
  if (hadFocus) list.querySelector("button")?.focus();
}

/** @param {boolean} shown */
function showFolders(shown) {
  $("#folders").hidden = !shown;
  $("#browse").setAttribute("aria-expanded", shown);
}

function clearOpener() {
  $("#folder").value = "";
  showFolders(false);
  for (const list of ["#folders", "#skipped"]) $(list).replaceChildren();
}

/** @param {State} state */
function drawAlbum({ album, notice }) {
  $("#welcome-notice").textContent = notice ?? "";
  exploreRoot().dataset.screen = album ? "explore" : "welcome";
  const home = $(album ? "#album-dialog" : "#welcome");
  if ($("#opener").parentElement !== home) home.append($("#opener"));
  $("#album-button").hidden = !album;
  $("#show-skipped").hidden = !album?.skipped;
  if (!album) return;
  $("#album-name").textContent = album.name;
  $("#album-count").textContent = partlySorted() ? `${number(album.sorted)} of ${counted(album.photos, "photo")} sorted` : counted(album.photos, "photo");
  $("#show-skipped").textContent = album.absent
    ? `${counted(album.absent, "file")} not on this computer${album.skipped > album.absent ? `, ${number(album.skipped - album.absent)} skipped` : ""}`
    : `${counted(album.skipped, "file")} skipped`;
  $("#absent").hidden = !album.absent;
}

/** @param {State} state */
function drawEncoder({ encoder }) {
  $("#encoder").hidden = !encoder.shown;
  $("#encoder-name").textContent = encoder.name;
  $("#encoder-back").hidden = encoder.name === encoder.usual;
  $("#encoder-back").textContent = `Back to ${encoder.usual}`;
}

/** @param {State} state */
function drawHosted({ hosted }) {
  $("#hosted-note").textContent = hosted?.note ?? "";
  $("#open-form").hidden = $("#show-storage").hidden = Boolean(hosted);
  if (!hosted?.has_album) return;
  $("#open-sample b").textContent = "Back to the shared album";
  $("#open-sample span").textContent = "the photos that every visitor sees";
}

/** @param {State} state */
function drawRecent({ recent, hosted }) {
  $("#recent-block").hidden = !recent.length || Boolean(hosted);
  $("#recent").replaceChildren(
    ...recent.map(({ name, path }) =>
      el("button", { className: "quiet", onclick: () => open("open", { folder: path }) },
        icon("folder"), el("b", {}, name), el("span", { className: "muted" }, path)),
    ),
  );
}

/** @param {Skipped | null} skipped */
function drawSkipped(skipped) {
  if (!skipped) return;
  const size = skipped.absent_bytes ? ` (${number(Math.ceil(skipped.absent_bytes / 1e6))} MB)` : "";
  $("#absent-note").textContent = `Some photos are only in the cloud${size}. They are sorted once they are here.`;
  $("#skipped").replaceChildren(
    ...skipped.files.map(({ name, reason }) => el("div", {}, el("b", {}, name), el("span", { className: "muted" }, reason))),
    skipped.more ? el("div", { className: "muted" }, `and ${number(skipped.more)} more`) : "",
  );
  $("#skipped-dialog").showModal();
}

export function startAlbums() {
  $("#encoder-back").addEventListener("click", () => act("use_usual_encoder"));
  watch(({ encoder }) => encoder, drawEncoder);
  $("#open-form").addEventListener("submit", (event) => {
    event.preventDefault();
    open("open", { folder: $("#folder").value });
  });
  $("#browse").addEventListener("click", () => ($("#folders").hidden ? browse($("#folder").value) : showFolders(false)));
  $("#open-sample").addEventListener("click", () => open("open_sample"));
  $("#choose-photos").addEventListener("click", () => chooseFiles({ accept: `${PHOTO_TYPES},.xmp,.json`, multiple: true }, openDropped));
  $("#album-button").addEventListener("click", () => $("#album-dialog").showModal());
  $("#show-skipped").addEventListener("click", async () => drawSkipped(await ask("skipped")));
  $("#fetch-photos").addEventListener("click", () => {
    $("#skipped-dialog").close();
    act("fetch_photos");
  });
  acceptDrops($("#opener"), { onFiles: openDropped });
  watch(({ album, notice }) => [album, notice], drawAlbum);
  watch((state) => state.hosted ?? null, drawHosted);
  watch((state) => state.recent, drawRecent);
  watch((state) => state.forgettings, ({ forgettings }) => forgettings && clearOpener());
  startDropped((drop) => open("open_drop", { drop }));
}
