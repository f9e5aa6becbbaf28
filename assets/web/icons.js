// The boards' icons, which the daemon sends as SVG when each is first needed.

import { startClock, steps, stopClocksIn } from "./clocks.js";
import { find, set } from "./dom.js";

/** How many degrees a gear turns in a step: a third of a tooth. */
const STEP = { ".gear": 15, ".satellite": -20 };

/** @type {Map<string, { source: string, drawing: Element }>} */
const icons = new Map();

const prefersStillness = matchMedia("(prefers-reduced-motion: reduce)");
const tabIcon = find("link[rel=icon]");
const unlit = tabIcon.getAttribute("href");

/** @param {Record<string, string>} sources */
export function learnIcons(sources) {
  for (const [name, source] of Object.entries(sources)) {
    icons.set(name, { source, drawing: new DOMParser().parseFromString(source, "image/svg+xml").documentElement });
  }
}

/** An icon that stays the same is left alone, so that it does not swell again.
 * @param {HTMLElement} lamp @param {string | null} name */
export function light(lamp, name) {
  if ((lamp.dataset.icon ?? null) === name) return;
  stopClocksIn(lamp);
  const icon = icons.get(name ?? "");
  set(lamp, { "data-icon": name }).replaceChildren(...(icon ? [icon.drawing.cloneNode(true)] : []));
  if (name?.endsWith("lost")) return;
  for (const [selector, degrees] of Object.entries(STEP)) {
    const gear = lamp.querySelector(selector);
    if (!(gear instanceof SVGElement)) continue;
    startClock(gear, 0, steps, (count) => {
      gear.style.transform = prefersStillness.matches ? "" : `rotate(${(Number(count) * degrees) % 360}deg)`;
    });
  }
}

/** @param {string | null} name */
export function lightTab(name) {
  const icon = icons.get(name ?? "");
  set(tabIcon, { href: icon ? `data:image/svg+xml,${encodeURIComponent(icon.source)}` : unlit });
}
