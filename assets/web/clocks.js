// The only thing that the page works out: the time since an instant. One timer serves the clocks that are in view.

/** @typedef {(seconds: number) => string} Format */
/** @typedef {(reading: string) => void} Put */

/** @import { Remark } from "./updates.d.ts" */

import { write } from "./dom.js";

/** Without a GPU, every frame that the browser draws costs the processor. An animation would have it draw sixty. */
const STEPS_A_SECOND = 2;

/** @type {WeakMap<Element, { since: number, format: Format, put: Put, shownFor?: number }>} */
const clocks = new WeakMap();
/** @type {Set<Element>} */
const inView = new Set();
let timer = 0;
/** The instant at which all clocks stand, if they do. @type {number | undefined} */
let stoppedAt;

const now = () => stoppedAt ?? Date.now();

const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting && clocks.has(target)) inView.add(target);
    else inView.delete(target);
  }
  tick();
});
document.addEventListener("visibilitychange", tick);

/** `42s`, `5m03s`, `1h5m` or `2d0h12m`, like `format::stopwatch` in Rust. @type {Format} */
export function stopwatch(span) {
  const [days, hours, minutes, seconds] = [span / 86_400, (span / 3600) % 24, (span / 60) % 60, span % 60].map(
    Math.floor,
  );
  if (span < 60) return `${seconds}s`;
  if (span < 3600) return `${minutes}m${String(seconds).padStart(2, "0")}s`;
  return `${days ? `${days}d` : ""}${hours}h${minutes}m`;
}

/** `just now`, `12 min ago`, `3 h ago` or `4 d ago`. @type {Format} */
export function age(seconds) {
  if (seconds < 60) return "just now";
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ago`;
  return seconds < 2 * 86_400 ? `${Math.floor(seconds / 3600)} h ago` : `${Math.floor(seconds / 86_400)} d ago`;
}

/** Such as `wakes in 4m`, or nothing outside the remark's time. @param {Remark} remark */
export function remarkNow({ words, at, from, until }) {
  if (now() < from || now() >= (until ?? Infinity)) return "";
  const seconds = Math.abs(at - now()) / 1000;
  return `${words} ${seconds < 60 || seconds >= 3600 ? stopwatch(seconds) : `${Math.floor(seconds / 60)}m`}`;
}

/** The laps of the work ring, at ten minutes each, in steps of three seconds. @type {Format} */
export const laps = (seconds) => String(Math.floor(seconds / 3) / 200);

/** The steps that a gear has made. @type {Format} */
export const steps = (seconds) => String(Math.round((seconds % 3600) * STEPS_A_SECOND));

/** @param {Element} target @param {number} since @param {Format} format @param {Put} put */
export function startClock(target, since, format, put = (reading) => write(target, reading)) {
  clocks.set(target, { since, format, put });
  watcher.observe(target);
  if (inView.has(target)) tick();
  show(target);
}

/** @param {Element} target @param {string} [text] What it reads from now on. */
export function stopClock(target, text) {
  clocks.delete(target);
  inView.delete(target);
  watcher.unobserve(target);
  if (text !== undefined) write(target, text);
}

/** @param {Element} parent */
export function stopClocksIn(parent) {
  for (const part of parent.querySelectorAll("*")) if (clocks.has(part)) stopClock(part);
}

/** Without the daemon, nothing is known to be going on. @param {boolean} run */
export function runClocks(run) {
  stoppedAt = run ? undefined : now();
  tick();
}

/** @param {Element} target @returns {number} The milliseconds until it may read otherwise. */
function show(target) {
  const clock = clocks.get(target);
  if (!clock) return Infinity;
  const period = clock.format === age ? 60_000 : clock.format === steps ? 1000 / STEPS_A_SECOND : 1000;
  // All stopwatches and gears step together, so that the page is drawn as seldom as can be.
  const origin = clock.format === age ? clock.since : 0;
  const instant = origin + Math.floor((now() - origin) / period) * period;
  if (instant !== clock.shownFor) clock.put(clock.format(Math.max(0, instant - clock.since) / 1000));
  clock.shownFor = instant;
  return Math.ceil(instant + period - now());
}

function tick() {
  clearTimeout(timer);
  if (document.hidden || inView.size === 0) return;
  const delay = Math.min(...[...inView].map(show));
  if (stoppedAt === undefined) timer = setTimeout(tick, delay);
}
