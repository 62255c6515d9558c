// The progress of background work.

import { $ } from "../../static/dom.js";
import { act, watch } from "../../static/server.js";
import { describe } from "../../static/words.js";

/** @param {State} state */
function draw({ job }) {
  $("#job").hidden = !job;
  if (!job) return;
  $("#job").className = job.error ? "failed" : "";
  $("#job-bar").hidden = $("#job-stop").hidden = !job.running;
  $("#job-resume").hidden = job.running;
  $("#job-resume").textContent = job.error ? "Try again" : "Resume";
  $("#job-text").textContent = job.running ? describe(job.status) : (job.error ?? "Stopped. Finished work is kept.");
  if (job.status.total) $("#job-bar").value = job.status.done / job.status.total;
  else $("#job-bar").removeAttribute("value");
}

export function startJob() {
  $("#job-stop").addEventListener("click", () => act("stop"));
  $("#job-resume").addEventListener("click", () => act("resume"));
  watch((state) => state.job, draw);
}
