// All sessions at a glance: the headline, and the icon-only page.

/** @import { Session, Summary } from "./updates.d.ts" */

import { element, find, set, write } from "./dom.js";
import { light } from "./icons.js";
import { showWork } from "./tile.js";

const NO_BREAK = "\u00a0";

/** More than this many dots under the lone icon could not be told apart. */
const MOST_DOTS = 16;

/** How many dots make way for the count of the rest. */
const COUNT_WIDTH = 2;

/** @param {Summary} summary @param {string[]} order @param {Map<string, Session>} sessions */
export function showSummary(summary, order, sessions) {
  set(document.body, { "data-overall": summary.overall, "data-agents": summary.several_agents ? "" : null });
  write(find("#headline"), summary.headline);
  write(find("#rest"), summary.rest.map((count) => count.replaceAll(" ", NO_BREAK)).join(`${NO_BREAK}· `));

  light(find("#icon .lamp"), summary.icon);
  showWork(find("#icon .lamp"), sessions.get(summary.lit ?? ""));
  write(find("#icon h1"), summary.headline);
  write(find("#icon .detail"), sessions.get(summary.head ?? "")?.detail);
  showDots(order.length > 1 ? order : [], sessions);
}

/** @param {string[]} keys @param {Map<string, Session>} sessions */
function showDots(keys, sessions) {
  const [dots, shown] = [find("#dots"), keys.length > MOST_DOTS ? keys.slice(0, MOST_DOTS - COUNT_WIDTH) : keys];
  while (dots.children.length > shown.length) dots.lastElementChild?.remove();
  shown.forEach((key, at) => {
    const dot = /** @type {HTMLElement} */ (dots.children[at] ?? dots.appendChild(element("i", "")));
    set(dot, { "data-state": sessions.get(key)?.state ?? null, "data-section": sessions.get(key)?.section ?? null });
  });
  write(find("#more-dots"), shown.length < keys.length ? `+${keys.length - shown.length}` : "");
}
