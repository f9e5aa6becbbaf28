// The week's chart. Everything is placed in percent of the plot, so it fits any width without being drawn again.

/** @import { Chart, Point } from "./updates.d.ts" */

import { element, set, write } from "./dom.js";

/** A day narrower than this, in percent of the week, has no room for its name. */
const NARROWEST_NAMED_DAY = 8;

const dayAndTime = new Intl.DateTimeFormat("en", {
  weekday: "short",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
});

/** @param {Chart} chart */
export function chart({ start, end, top, points, projection, days, readings, severity }) {
  const x = (/** @type {number} */ at) => (100 * (at - start)) / (end - start);
  const y = (/** @type {number} */ percent) => 100 - (100 * percent) / top;
  const line = (/** @type {Point[]} */ points) =>
    `M${points.map(({ at, percent }) => `${x(at)} ${y(percent)}`).join("L")}`;
  const place = (/** @type {HTMLElement} */ mark, /** @type {Point} */ { at, percent }) =>
    set(mark, { "--x": x(at), "--y": y(percent) });

  const now = points[points.length - 1];
  // However far over the limit the week has gone, there are at most eight lines.
  const step = 25 * Math.ceil(top / 200);
  const levels = Array.from({ length: Math.floor(top / step) + 1 }, (_, index) => index * step);
  const rules = [...levels.map((level) => `M0 ${y(level)}H100`), ...days.slice(1).map(({ at }) => `M${x(at)} 0V100`)];
  const drawing = set(svg("svg"), { viewBox: "0 0 100 100", preserveAspectRatio: "none" });
  const draw = (/** @type {string} */ classes, /** @type {string} */ d) =>
    drawing.append(set(svg("path"), { class: classes, d }));
  draw("rules", rules.join(""));
  draw("area", `${line(points)}V100Z`);
  draw("even-pace", `M0 100L100 ${y(100)}`);
  if (projection) draw("projected", line([now, projection]));
  draw("used", line(points));

  const dayNames = days.map(({ at, name }, index) => {
    const until = days[index + 1]?.at ?? end;
    const classes = at <= now.at && now.at < until ? "day today" : "day";
    const fits = x(until) - x(at) >= NARROWEST_NAMED_DAY;
    return fits && place(element("span", classes, name), { at: (at + until) / 2, percent: 0 });
  });
  const [reading, words] = [element("span", "reading"), element("span", "")];
  reading.append(words);
  const plot = element(
    "div",
    "plot",
    drawing,
    ...levels.map((percent) => place(element("span", "level", `${percent}%`), { at: start, percent })),
    ...dayNames,
    place(element("span", "now"), now),
    projection && place(element("span", "projection", projection.label), projection),
    reading,
  );
  plot.addEventListener("pointermove", ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    const distance = (/** @type {Point} */ { at }) => Math.abs(x(at) - (100 * (clientX - left)) / width);
    const nearest = points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
    write(words, `${dayAndTime.format(nearest.at)} · ${Math.round(nearest.percent)}%`);
    place(reading, nearest);
  });
  set(plot, {
    role: "img",
    "aria-label": `${Math.round(now.percent)}% used so far${projection ? `, heading for ${projection.label}` : ""}`,
    "data-severity": severity,
    "data-runs-out": projection?.runs_out ? "" : null,
  });
  const note = readings < 2 && element("p", "note", "No readings yet: the line is the average so far.");
  return element("div", "chart", plot, note);
}

/** @param {"svg" | "path"} tag */
function svg(tag) {
  return document.createElementNS("http://www.w3.org/2000/svg", tag);
}
