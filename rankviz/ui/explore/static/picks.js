// The best N and the orders made by hand: their fields in Narrow, and their chip.

import { $, toast } from "../../static/dom.js";
import { clearSelection, selected } from "./selection.js";
import { act, state, watch } from "../../static/server.js";
import { counted } from "../../static/words.js";

const when = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short" });

/** @param {number} count */
const setBest = (count) => act("set_best", { count, variety: $("#variety").valueAsNumber });
const sendFields = () => $("#best").reportValidity() && setBest($("#best").valueAsNumber || 0);

/** @param {State} state */
function draw({ narrowing, ranked, count }) {
  if (!narrowing) return;
  const { best, variety, shown, by_hand, orders, most } = narrowing.picks;
  if (document.activeElement !== $("#best")) $("#best").value = best ? String(best) : "";
  if (document.activeElement !== $("#variety")) $("#variety").value = String(variety);
  $("#best").max = String(most);
  $("#best-field").hidden = !ranked;
  $("#variety-field").hidden = !shown || by_hand;
  $("#arrange").hidden = shown || count < 2 || count > most;
  const others = orders.slice(by_hand ? 1 : 0);
  $("#orders-field").hidden = !others.length;
  $("#orders").replaceChildren(
    new Option("Open one…", ""),
    ...others.map(([changed, size]) => new Option(`${counted(size, "photo")}, ${when.format(1000 * changed)}`, String(changed))),
  );
  $("#picked").hidden = !shown;
  $("#picked-chip span").textContent = by_hand ? `Your order of ${counted(count, "photo")}` : `The best ${count}`;
  $("#grid").classList.toggle("picks", shown);
}

async function leave() {
  $("#narrow").focus({ preventScroll: true });
  const wasByHand = state.narrowing?.picks.by_hand;
  if ((await setBest(0)) && wasByHand) toast("Your order is kept in Narrow, under “Your orders”.");
}

export function startPicks() {
  $("#best").addEventListener("change", sendFields);
  $("#variety").addEventListener("change", sendFields);
  $("#picked-chip").addEventListener("click", leave);
  $("#arrange").addEventListener("click", () => act("arrange"));
  $("#orders").addEventListener("change", () => $("#orders").value && act("reopen_order", { changed: Number($("#orders").value) }));
  $("#selection-arrange").addEventListener("click", async () => (await act("arrange", { files: [...selected.keys()] })) && clearSelection());
  watch(({ narrowing, ranked, count }) => [narrowing?.picks, ranked, count], draw);
}
