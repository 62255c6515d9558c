// The progress of background work.

import { $ } from "./dom.js";
import { act, watch } from "./server.js";
import { duration, number } from "./words.js";

export function describe({ stage, done, total, unit, rate, seconds_left }) {
  const parts = [stage];
  if (total) parts.push(`${number(done)} of ${number(total)} ${unit}`);
  else if (done) parts.push(`${number(done)} ${unit}`);
  if (rate) parts.push(`${rate.toFixed(1)} a second`);
  if (seconds_left) parts.push(`${duration(seconds_left)} left`);
  return parts.join(" · ");
}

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
  $("#job-stop").onclick = () => act("stop");
  $("#job-resume").onclick = () => act("resume");
  watch((state) => state.job, draw);
}
