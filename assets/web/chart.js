// The week's chart. Everything is placed in percent of the plot, so it fits any width without being drawn again.

/** @import { Chart, Point, Reading } from "./updates.d.ts" */

import { element, find, set, write } from "./dom.js";
import { local, midnight, timeOfDay, weekday } from "./times.js";

/** A day narrower than this, in percent of the week, has no room for its name. */
const NARROWEST_NAMED_DAY = 8;

/** The chart that is pointed at or was last tapped, and how far across it. This outlasts a chart's redrawing. */
let pointed = { key: "", across: 0 };

/** How each plot shows the reading at a place across it, or none. @type {WeakMap<Element, () => void>} */
const readers = new WeakMap();

addEventListener("pointerdown", point);
addEventListener("pointermove", point);

/** @param {PointerEvent} event */
function point({ target, clientX }) {
  const plot = target instanceof Element ? target.closest(".plot") : null;
  if (!plot && !pointed.key) return;
  const { left, width } = plot?.getBoundingClientRect() ?? { left: 0, width: 1 };
  pointed = { key: plot?.getAttribute("data-account") ?? "", across: (100 * (clientX - left)) / width };
  for (const each of document.querySelectorAll(".plot")) readers.get(each)?.();
}

/** @param {Chart} chart @param {string} key Names it from one update to the next. */
export function chart({ start, end, now, top, points, projection, caveat, severity }, key) {
  const x = (/** @type {number} */ at) => (100 * (at - start)) / (end - start);
  const y = (/** @type {number} */ percent) => 100 - (100 * percent) / top;
  const line = (/** @type {Point[]} */ points) =>
    `M${points.map(({ at, percent }) => `${x(at)} ${y(percent)}`).join("L")}`;
  const place = (/** @type {HTMLElement} */ mark, /** @type {Point} */ { at, percent }) =>
    set(mark, { "--x": x(at), "--y": y(percent) });

  const last = points[points.length - 1];
  const days = [start];
  while (midnight(start, days.length) < end) days.push(midnight(start, days.length));
  // However far over the limit the week has gone, there are at most eight lines.
  const step = 25 * Math.ceil(top / 200);
  const levels = Array.from({ length: Math.floor(top / step) + 1 }, (_, index) => index * step);
  const rules = [...levels.map((level) => `M0 ${y(level)}H100`), ...days.slice(1).map((at) => `M${x(at)} 0V100`)];
  const drawing = set(svg("svg"), { viewBox: "0 0 100 100", preserveAspectRatio: "none" });
  const draw = (/** @type {string} */ classes, /** @type {string} */ d) =>
    drawing.append(set(svg("path"), { class: classes, d }));
  draw("rules", rules.join(""));
  draw("area", `${line(points)}V100Z`);
  draw("even-pace", `M0 100L100 ${y(100)}`);
  if (projection) draw("projected", line([last, projection]));
  draw("used", line(points));

  const dayNames = days.map((at, index) => {
    const until = days[index + 1] ?? end;
    const classes = at <= now && now < until ? "day today" : "day";
    const fits = x(until) - x(at) >= NARROWEST_NAMED_DAY;
    return fits && place(element("span", classes, weekday(at)), { at: (at + until) / 2, percent: 0 });
  });
  const reading = element("span", "reading", element("span", ""));
  const forecast = local(projection?.label);
  const plot = element(
    "div",
    "plot",
    drawing,
    ...levels.map((percent) => place(element("span", "level", `${percent}%`), { at: start, percent })),
    ...dayNames,
    place(element("span", "now"), last),
    projection && place(element("span", "projection", forecast), projection),
    reading,
  );
  const read = () => {
    const distance = (/** @type {Reading} */ { at }) => Math.abs(x(at) - pointed.across);
    const nearest = points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
    write(find("span", reading), `${weekday(nearest.at)} ${timeOfDay(nearest.at)} · ${nearest.used}`);
    place(reading, nearest).hidden = pointed.key !== key;
  };
  readers.set(plot, read);
  read();
  set(plot, {
    role: "img",
    "aria-label": `${last.used} used so far${forecast ? `; forecast: ${forecast}` : ""}`,
    "data-account": key,
    "data-severity": severity,
    "data-runs-out": projection?.runs_out ? "" : null,
  });
  return element("div", "chart", plot, caveat && element("p", "note", caveat));
}

/** @param {"svg" | "path"} tag */
function svg(tag) {
  return document.createElementNS("http://www.w3.org/2000/svg", tag);
}
