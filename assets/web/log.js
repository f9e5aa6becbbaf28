// The log page: one day at a time, in the viewer's own zone. The daemon adds everything up.

/** @import { Day, Totals } from "./log.d.ts" */

import { element, fill, find, set, write } from "./dom.js";
import { showLanes, timeLength } from "./lanes.js";
import { shortenAmong } from "./shorten.js";
import { midnight } from "./times.js";

const REFRESH_INTERVAL = 5000;

const heading = element("h1", "headline", "Today");
const words = element("p", "rest");
const [earlier, later] = [step("Earlier day", "‹", -1), step("Later day", "›", 1)];
const today = element("button", "log-today", "Today");
const trouble = set(element("p", "notice"), { hidden: "" });
const lanes = element("div", "card log-lanes");
const sums = element("div", "log-sums");
const blank = element("div", "blank");

/** The midnight that begins the day that is wanted. With none, the page follows today. @type {number | undefined} */
let chosen;
/** The same for the day on show. @type {number | undefined} */
let shown;
/** Counts requests, so that a late answer is not taken for a later one's. */
let asked = 0;
let timer = 0;
let drawnSums = "";

const days = set(element("div", "log-days", today, earlier, later), { role: "group", "aria-label": "Day" });
fill(find("#log"), element("div", "lead", heading, days, words), trouble, lanes, sums, blank);
today.onclick = () => choose(undefined);
addEventListener("hashchange", refresh);
document.addEventListener("visibilitychange", refresh);
addEventListener("keydown", (event) => {
  const button = { ArrowLeft: earlier, ArrowRight: later }[event.key];
  const isPlain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
  if (isPlain && isOnShow() && !document.querySelector("dialog[open]")) button?.click();
});
lanes.hidden = today.hidden = true;
refresh();

function isOnShow() {
  return location.hash === "#log" && !document.hidden;
}

/** @param {string} name @param {string} sign @param {number} offset */
function step(name, sign, offset) {
  const button = set(element("button", "tool", sign), { "aria-label": name, title: name });
  // It is never `disabled`, which would take the keyboard's place away.
  button.onclick = () => button.ariaDisabled === "true" || choose(midnight(chosen ?? Date.now(), offset));
  return button;
}

/** @param {number | undefined} day */
function choose(day) {
  chosen = day && day < midnight(Date.now(), 0) ? day : undefined;
  refresh();
}

async function refresh() {
  clearTimeout(timer);
  const request = ++asked;
  if (!isOnShow()) return;
  const from = chosen ?? midnight(Date.now(), 0);
  const until = midnight(from, 1);
  const reply = await fetch(`/log?from=${from}&until=${until}`).catch(() => undefined);
  const answer = await reply?.json().catch(() => undefined);
  if (request !== asked) return;
  timer = setTimeout(refresh, REFRESH_INTERVAL);
  // Without the daemon, the last day stays on show, and the page's banner says that it is not live.
  shown = chosen = answer === undefined ? shown : chosen;
  if (answer === undefined) return;
  write(heading, nameOf(from));
  today.hidden = !chosen;
  later.ariaDisabled = String(!chosen);
  write(trouble, answer?.error);
  trouble.hidden = !answer?.error;
  show(reply?.ok ? answer : undefined, from, until);
}

/** @param {number} day */
function nameOf(day) {
  const near = ["Today", "Yesterday"].find((_, back) => midnight(Date.now(), -back) === day);
  return near ?? new Date(day).toLocaleDateString("en-GB", { weekday: "long", day: "numeric", month: "long" });
}

/** @param {Day | null | undefined} day Null while the log is off. @param {number} from @param {number} until */
function show(day, from, until) {
  const hasTurns = Boolean(day?.lanes.length);
  days.hidden = day === null;
  earlier.ariaDisabled = String(!day || from <= day.kept_from);
  lanes.hidden = sums.hidden = !hasTurns;
  blank.hidden = hasTurns || day === undefined;
  // A line breaks only between two figures.
  write(words, hasTurns ? day?.words.replaceAll(" ", "\u00a0").replaceAll(",\u00a0", "\u00a0· ") : "");
  if (day === null) {
    const key = element("code", "", "log_turns = false");
    fill(blank, element("h2", "", "The log is turned off"), element("p", "", "Take ", key, " out of config.toml."));
  } else if (!day || !hasTurns) {
    const hint = chosen ? "The log goes back 35 days." : "Each session's work and waiting appear here as they happen.";
    fill(blank, element("h2", "", chosen ? "No turns on this day" : "No turns yet today"), element("p", "", hint));
  } else {
    showLanes(lanes, day, from, until);
    const drawn = JSON.stringify([day.projects, day.tools]);
    if (drawn !== drawnSums) fill(sums, projects(day), day.tools.length > 0 && tools(day));
    drawnSums = drawn;
  }
}

/** @param {Day} day */
function projects({ projects }) {
  const whole = (/** @type {Totals} */ { worked, waited, paused }) => worked.seconds + waited.seconds + paused.seconds;
  const longest = Math.max(1, ...projects.map(({ totals }) => whole(totals)));
  const rows = projects.map(({ name, totals: { turns, worked, waited, paused } }) => {
    const parts = Object.entries({ running: worked, waiting_permission: waited, paused })
      .filter(([, { seconds }]) => seconds > 0)
      .map(([state, { seconds }]) => set(element("i", ""), { "data-state": state, "--share": seconds / longest }));
    return {
      name,
      cells: [element("span", "log-split", ...parts), `${turns}`, timeLength(worked), timeLength(waited)],
    };
  });
  return table("log-projects", "By project", "", ["Project", "Share", "Turns", "Worked", "Waited"], rows);
}

/** @param {Day} day */
function tools({ tools }) {
  const rows = tools.map(({ name, dialogs, waited }) => ({ name, cells: [`${dialogs}`, waited] }));
  return table("log-tools", "Waiting for permission", "slowest first", ["Tool", "Asked", "Waited"], rows);
}

/**
 * @param {string} classes @param {string} title @param {string} note @param {string[]} headings
 * @param {{ name: string, cells: (Node | string)[] }[]} rows
 */
function table(classes, title, note, headings, rows) {
  const shorten = shortenAmong(rows.map(({ name }) => name));
  const body = rows.map(({ name, cells }) => {
    const heading = set(element("th", "", shorten(element("span", ""), name)), { scope: "row" });
    return element("tr", "", heading, ...cells.map((cell) => element("td", "", cell)));
  });
  const head = element("thead", "", element("tr", "", ...headings.map((name) => element("th", "", name))));
  return element(
    "section",
    `card ${classes}`,
    element("div", "card-head", element("h2", "", title), note && element("p", "note", note)),
    element("table", "", head, element("tbody", "", ...body)),
  );
}
