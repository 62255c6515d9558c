// How numbers are worded.

import { state } from "./server.js";

/** @param {number} value */
export const number = (value) => Math.round(value).toLocaleString("en");

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {Record<string, string>} */
const SUFFIXES = { one: "st", two: "nd", few: "rd", other: "th" };
const ordinals = new Intl.PluralRules("en", { type: "ordinal" });

/** @param {number} value */
export const ordinal = (value) => number(value) + SUFFIXES[ordinals.select(Math.round(value))];
export const partlySorted = () => state.album !== null && state.album.sorted < state.album.photos;

/** The photos that a percentile is a place among. */
export function scope() {
  if (state.narrowing?.filtering || state.narrowing?.folded || state.narrowing?.picks.shown) return "the photos shown";
  if (partlySorted()) return `the ${counted(state.count, "photo")} sorted so far`;
  return state.faceless ? `the ${counted(state.count, "photo")} with a face` : "this album";
}

/** @param {number} percentile */
export const place = (percentile) => `${ordinal(percentile)} percentile of ${scope()}`;

const estimates = new Intl.NumberFormat("en", { maximumSignificantDigits: 2, maximumFractionDigits: 0, roundingPriority: "morePrecision" });

/** @param {number} value */
export const estimate = (value) => `≈${estimates.format(value)}`;

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 60) return `${Math.ceil(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** @param {Status} status */
export function describe({ stage, done, total, unit, rate, seconds_left }) {
  const parts = [stage];
  if (total) parts.push(`${number(done)} of ${number(total)} ${unit}`);
  else if (done) parts.push(`${number(done)} ${unit}`);
  if (rate) parts.push(`${rate.toFixed(1)} a second`);
  if (seconds_left) parts.push(`${duration(seconds_left)} left`);
  return parts.join(" · ");
}

/**
 * The two ends of the order on screen, which need not be the axis's.
 * @param {State} state
 */
export function endNames({ draft, narrowing }) {
  if (narrowing?.wanted.junk) return ["surest", "least sure"];
  return narrowing?.picks.by_hand ? ["first", "last"] : [draft.low_name, draft.high_name];
}
