// The Evaluate tab: starting a run, and following it.

import { $ } from "../../static/dom.js";
import { lockPlan, startPlan } from "./plan.js";
import { drawResults } from "./results.js";
import { ask, send } from "../../static/server.js";
import { EVALUATE_ADDRESS, watchShowing } from "../../static/tabs.js";
import { counted, describe, duration, number } from "../../static/words.js";

const POLL_MS = 700;
const RETRY_MS = 3000;
let pollTimer;
let latest = 0;
let started = false;

function headline({ running, stopping, error, total, finished, failed, left }) {
  if (stopping) return "Stopping";
  if (total === null) return running ? "Reading the data sets" : error ? "This plan cannot run" : "Stopped";
  const count = `${number(finished)} of ${counted(total, "result")}`;
  if (running) return left.seconds >= 1 ? `${count} · ${left.at_least ? "at least" : "about"} ${duration(left.seconds)} left` : count;
  if (finished + failed < total) return `Stopped at ${count}`;
  return failed ? count : total ? counted(total, "result") : "Nothing to run";
}

function detail({ running, cell, step, total, finished, failed }) {
  if (running) return cell ? `${cell} — ${describe(step)}` : "";
  if (total === null && finished) return "The results below are from the plan before.";
  if (total === 0) return "These studies need no training, or need other data sets or encoders.";
  return finished + failed < total ? "Finished results are kept. Resume runs the rest." : "";
}

function draw(run) {
  const { running, plan, error, total, finished, failed } = run;
  $("#ev-intro").hidden = Boolean(plan);
  $("#ev-job").hidden = !plan;
  $("#ev-headline").textContent = plan ? headline(run) : "";
  $("#ev-detail").textContent = detail(run);
  $("#ev-device").textContent = run.device;
  $("#ev-error").textContent = error ?? "";
  $("#ev-bar").hidden = $("#ev-stop").hidden = !running;
  if (total) $("#ev-bar").value = (finished + failed) / total;
  else $("#ev-bar").removeAttribute("value");
  $("#ev-resume").hidden = running || finished === total;
  $("#ev-resume").textContent = error || finished + failed === total ? "Try again" : "Resume";
  $("#ev-resume").onclick = () => (error ? $("#ev-run").click() : begin(plan));
  $("#ev-downloads").hidden = !finished;
  lockPlan(running);
  drawResults(run.version);
}

async function follow(request) {
  clearTimeout(pollTimer);
  const turn = ++latest;
  const run = await request;
  if (turn !== latest) return;
  if (run) draw(run);
  if (!run || run.running) pollTimer = setTimeout(poll, run ? POLL_MS : RETRY_MS);
}

const poll = () => $("#ev-columns").offsetParent && follow(ask("evaluation"));

async function begin(plan) {
  await follow(send("evaluate", { plan }));
  $("#ev-job").scrollIntoView({ block: "nearest" });
}

async function shown(showing) {
  history.replaceState(null, "", location.pathname + location.search + (showing ? EVALUATE_ADDRESS : ""));
  if (!showing) return;
  started ||= await startPlan(begin);
  $("#ev-columns").hidden = !started;
  poll();
}

export function start() {
  $("#ev-stop").onclick = () => follow(send("stop_evaluation"));
  watchShowing($("#ev-columns").parentElement, shown);
  document.addEventListener("visibilitychange", () => document.hidden || poll());
}
