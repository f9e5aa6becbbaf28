// The log's lanes: one for each session, across the hours in which anything happened.

/** @import { Day, Lane, Length } from "./log.d.ts" */
/** @typedef {{ from: number, until: number }} Axis */

import { element, fill, find, set, write } from "./dom.js";
import { shortenAmong } from "./shorten.js";
import { midnight, weekday } from "./times.js";

const HOUR = 3_600_000;

/** The steps that the axis may take, in minutes, and how many there is room to name. A phone names every other one. */
const STEPS = [5, 10, 15, 30, 60, 120, 180, 240, 360];
const MOST_STEPS = 12;

const SVG = "http://www.w3.org/2000/svg";
const clock = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit" });

const ruler = set(element("div", "log-track log-ruler"), { "aria-hidden": "true" });
const captions = ["Worked", "Waited", "Last turn"].map((name) => element("span", "", name));
const head = set(element("div", "log-row log-head", element("span", ""), ruler, ...captions), {
  "aria-hidden": "true",
});
const list = element("div", "");
const legend = element("p", "log-legend");

/** Each lane stays in the page, so that an open one stays open and keeps the keyboard. @type {Map<string, Row>} */
let rows = new Map();

/** @typedef {{ root: HTMLElement, lane: Lane, axis: Axis }} Row */

/** @param {Length} length */
export const timeLength = ({ seconds, words }) => (seconds > 0 ? words : "–");

/** @param {HTMLElement} card @param {Day} day @param {number} from @param {number} until */
export function showLanes(card, day, from, until) {
  if (head.parentNode !== card) fill(card, head, list, legend);
  const { axis, ticks } = axisOf(day, from, until);
  fill(ruler, ...ticks.map((at) => placed(element("span", "", clock.format(at)), at, axis)));
  set(card, { "--steps": ticks.length - 1, "data-many": ticks.length > 7 ? "" : null });

  const shorten = shortenAmong(day.lanes.map(({ label }) => label));
  const namesAgent = new Set(day.lanes.flatMap(({ agent }) => agent ?? [])).size > 1;
  const before = rows;
  rows = new Map(
    day.lanes.map((lane) => [lane.key, { root: before.get(lane.key)?.root ?? newRow(lane.key), lane, axis }]),
  );
  before.forEach(({ root }, key) => rows.has(key) || root.remove());
  [...rows.values()].forEach(({ root, lane }, at) => {
    if (list.children[at] !== root) list.insertBefore(root, list.children[at] ?? null);
    shorten(find(".log-label", root), lane.label);
    write(find(".log-about", root), [namesAgent && lane.agent, lane.title].filter(Boolean).join(" · "));
    showRow(root, lane, axis);
  });

  const states = new Map(day.lanes.flatMap(({ spans }) => spans.map(({ state, word }) => [state, word])));
  const keys = [...states].sort().map(([state, word]) => set(element("span", "", word), { "data-state": state }));
  const hasMishaps = day.lanes.some(({ mishaps }) => mishaps.length > 0);
  fill(legend, ...keys, hasMishaps && element("span", "log-key", element("i", "log-mishap"), "failed or died"));
}

/**
 * From a round time before the day's first turn to one after its last.
 * @param {Day} day @param {number} from @param {number} until
 */
function axisOf({ lanes }, from, until) {
  const ends = lanes.flatMap(({ started_at, spans, mishaps }) => [
    started_at,
    ...spans.flatMap(({ parts }) => parts.map(([, end]) => end)),
    ...mishaps.map(({ at }) => at),
  ]);
  const [first, last] = [Math.min(...lanes.map((lane) => lane.started_at)), ends.reduce((a, b) => Math.max(a, b))];
  const step = 60_000 * (STEPS.find((minutes) => last - first <= (MOST_STEPS - 2) * minutes * 60_000) ?? 360);
  const start = from + Math.floor((first - from) / step) * step;
  const steps = Math.max(Math.ceil((last - start) / step), step < HOUR ? 4 : 1);
  // A short axis at the day's end reaches back, not into tomorrow.
  const back = Math.min(Math.max(0, Math.floor((start + steps * step - until) / step)), (start - from) / step);
  const ticks = Array.from({ length: steps + 1 }, (_, at) => start + (at - back) * step);
  return { axis: { from: ticks[0], until: ticks[steps] }, ticks };
}

/** @param {number} at @param {Axis} axis */
const percent = (at, { from, until }) => (100 * (at - from)) / (until - from);

/** @param {HTMLElement} target @param {number} at @param {Axis} axis */
const placed = (target, at, axis) => set(target, { "--x": percent(at, axis) });

/** @param {string} key */
function newRow(key) {
  const part = (/** @type {string} */ name) => element("span", `log-${name}`);
  const name = element("span", "log-name", set(part("label"), { dir: "auto" }), set(part("about"), { dir: "auto" }));
  const [track, command] = [set(part("track"), { "aria-hidden": "true" }), element("code", "")];
  const copy = element("button", "button", "Copy");
  copy.onclick = async () => {
    getSelection()?.selectAllChildren(command);
    await navigator.clipboard.writeText(command.textContent).then(
      () => write(copy, "Copied"),
      () => write(copy, "Selected"),
    );
  };
  copy.onblur = () => write(copy, "Copy");
  track.onpointermove = ({ clientX }) => {
    const [row, box] = [rows.get(key), track.getBoundingClientRect()];
    if (row) track.title = describe(row, (clientX - box.left) / box.width, 3 / box.width);
  };
  return element(
    "details",
    "log-lane",
    element("summary", "log-row", name, track, part("worked"), part("waited"), part("last")),
    element("p", "log-facts"),
    element("p", "log-resume", part("where"), command, copy),
  );
}

/** What lies at that share of the axis, or within `reach` of it. @param {Row} row @param {number} share @param {number} reach */
function describe({ lane, axis }, share, reach) {
  const isNear = (/** @type {number} */ from, /** @type {number} */ until) =>
    percent(from, axis) / 100 - reach <= share && share <= percent(until, axis) / 100 + reach;
  const spans = lane.spans.flatMap(({ word, parts }) =>
    parts.filter(([from, until]) => isNear(from, until)).map((part) => `${word} ${part.map(clock.format).join("–")}`),
  );
  const mishaps = lane.mishaps.filter(({ at }) => isNear(at, at)).map(({ at, word }) => `${word} ${clock.format(at)}`);
  return [...spans, ...mishaps].at(-1) ?? "";
}

/** @param {HTMLElement} root @param {Lane} lane @param {Axis} axis */
function showRow(root, lane, axis) {
  const { turns, worked, waited, paused } = lane.totals;
  const mishaps = lane.mishaps.map(({ at }) => placed(element("i", "log-mishap"), at, axis));
  fill(find(".log-track", root), drawing(lane, axis), ...mishaps);
  write(find(".log-worked", root), timeLength(worked));
  write(find(".log-waited", root), timeLength(waited));
  const last = set(find(".log-last", root), { "data-word": lane.word });
  // A time by itself would be taken for one on the day shown.
  const when = (/** @type {number} */ at) => (at < midnight(lane.started_at, 1) ? clock.format(at) : weekday(at));
  write(last, lane.ended_at === null ? lane.word : `${lane.word} ${when(lane.ended_at)}`);
  const facts = [
    lane.label,
    lane.title,
    `${turns} ${turns === 1 ? "turn" : "turns"} from ${clock.format(lane.started_at)}`,
    `${worked.words} worked`,
    `${waited.words} waited`,
    paused.seconds > 0 && `${paused.words} paused`,
    ...lane.mishaps.slice(-5).map(({ at, word }) => `${word} ${clock.format(at)}`),
  ];
  write(find(".log-facts", root), facts.filter(Boolean).join(" · "));
  find(".log-resume", root).hidden = lane.resume === null;
  write(find(".log-where", root), lane.host ? `To resume it on ${lane.host}` : "To resume it");
  write(find("code", root), lane.resume);
}

/** One path for each state, so that a busy day is still few elements. @param {Lane} lane @param {Axis} axis */
function drawing({ spans }, axis) {
  const picture = set(document.createElementNS(SVG, "svg"), { viewBox: "0 0 100 1", preserveAspectRatio: "none" });
  const x = (/** @type {number} */ at) => percent(at, axis).toFixed(3);
  for (const { state, parts } of spans) {
    const d = parts.map(([from, until]) => `M${x(from)} 0H${x(until)}V1H${x(from)}z`).join("");
    picture.append(set(document.createElementNS(SVG, "path"), { d, "data-state": state }));
  }
  return picture;
}
