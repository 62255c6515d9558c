import { startAlbums } from "./albums.js";
import { startAxes } from "./axes.js";
import { startBack } from "./back.js";
import { startCharts } from "./charts.js";
import { $$, equipDialog } from "../../static/dom.js";
import { startDragging } from "./drag.js";
import { startEnds } from "./ends.js";
import { startExport } from "./export.js";
import { startGrid } from "./grid.js";
import { startGridInput } from "./grid-input.js";
import { startJob } from "./job.js";
import { startMarks } from "./marks.js";
import { startNarrow } from "./narrow.js";
import { startNotes } from "./notes.js";
import { startPacing } from "./pacing.js";
import { startPanels } from "./panels.js";
import { startRefine } from "./refine.js";
import { startScrubber } from "./scrubber.js";
import { startSelection } from "./selection.js";
import { refresh } from "../../static/server.js";
import { startStorage } from "./storage.js";
import { startStrip } from "./strip.js";
import { EVALUATE_ADDRESS, showTab } from "../../static/tabs.js";
import { startUndo } from "./undo.js";
import { startViewer } from "./viewer.js";
import { startZoom } from "./zoom.js";

export function start() {
  startPacing();
  startBack();
  $$("dialog").forEach(equipDialog);
  startAlbums();
  startJob();
  startAxes();
  startEnds();
  startStrip();
  startNotes();
  startPanels();
  startGrid();
  startGridInput();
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
  startUndo();
  // Another tab may have changed the axis meanwhile.
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  refresh();
  // Gradio makes the other tab, and runs its script, only once it is shown.
  if (location.hash === EVALUATE_ADDRESS) showTab("Evaluate");
}
