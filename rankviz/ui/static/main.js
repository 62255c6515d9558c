import { startAlbums } from "./albums.js";
import { startAxes } from "./axes.js";
import { startCharts } from "./charts.js";
import { $, $$, equipDialog } from "./dom.js";
import { startDragging } from "./drag.js";
import { startEnds } from "./ends.js";
import { startExport } from "./export.js";
import { startGrid } from "./grid.js";
import { startJob } from "./job.js";
import { lastStepWasMark, startMarks } from "./marks.js";
import { startNarrow } from "./narrow.js";
import { startNotes } from "./notes.js";
import { startPanels } from "./panels.js";
import { startRefine } from "./refine.js";
import { startScrubber } from "./scrubber.js";
import { startSelection } from "./selection.js";
import { act, refresh } from "./server.js";
import { startStorage } from "./storage.js";
import { startStrip } from "./strip.js";
import { EVALUATE_ADDRESS, showTab } from "./tabs.js";
import { startViewer, takeBackMark } from "./viewer.js";
import { startZoom } from "./zoom.js";

function undoKeys(event) {
  const onScreen = $("#explore").offsetParent && !event.target.matches("input") && !$("#refine-dialog").open;
  if (!onScreen || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
  event.preventDefault();
  if (lastStepWasMark() && !event.shiftKey) takeBackMark();
  else act(event.shiftKey ? "redo" : "undo");
}

/** The second click would answer a pair that was never seen, or repeat what the first began. */
function ignoreDoubleClick(event) {
  const once = "#refine-left, #refine-right, #refine-same, #viewer-image, button.primary";
  if (event.detail < 2 || !event.target.closest(once)) return;
  event.preventDefault();
  event.stopPropagation();
}

export function start() {
  document.addEventListener("click", ignoreDoubleClick, true);
  $$("dialog").forEach(equipDialog);
  startAlbums();
  startJob();
  startAxes();
  startEnds();
  startStrip();
  startNotes();
  startPanels();
  startGrid();
  startScrubber();
  startCharts();
  startViewer();
  startZoom();
  startNarrow();
  startMarks();
  startSelection();
  startExport();
  startStorage();
  startRefine();
  startDragging();
  document.addEventListener("keydown", undoKeys);
  // Another tab may have changed the axis meanwhile.
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  refresh();
  // Gradio makes the other tab, and runs its script, only once it is shown.
  if (location.hash === EVALUATE_ADDRESS) showTab("Evaluate");
}
