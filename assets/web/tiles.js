// The tiles, in the daemon's order and sections. A change touches only the tiles that it is about.

/** @import { Session } from "./updates.d.ts" */

import { stopClocksIn } from "./clocks.js";
import { find, set, write } from "./dom.js";
import { applyFilter, isFiltering } from "./filter.js";
import { learnNames, makeTile, paint, paintName } from "./tile.js";

/** Every tile adds to the cost of each frame. With more sessions than this, long sections are cut short. */
const MOST_TILES = 400;
const CUT_SECTION = 60;

/** As in `sessions.css`. A section with more tiles is no wider. */
const MOST_COLUMNS = 4;

/** How many sessions each size of tile suits: of all, and of those that need you. With more, tiles are small. */
const SIZES = [
  { name: "large", attended: 3, needing: 2 },
  { name: "medium", attended: 12, needing: 8 },
];

const sections = [...find("#sessions").querySelectorAll("section")];

/** @type {Map<string, HTMLElement>} */
const tiles = new Map();
/** @type {string[]} */
let knownOrder = [];
/** @type {Map<string, Session>} */
let known = new Map();
/** The keys that have tiles. @type {string[]} */
let shownOrder = [];
/** @type {HTMLElement | undefined} */
let next;
/** @type {string | null} */
let nextKey = null;
/** Where in `shownOrder` the keyboard was when its session went. */
let vacancy = 0;

/** @param {Session[]} changed @param {string[]} order @param {Map<string, Session>} sessions */
export function showTiles(changed, order, sessions) {
  const focused = document.activeElement;
  let moved = order !== knownOrder || isFiltering();
  [knownOrder, known] = [order, sessions];
  if (learnNames([...sessions.values()])) for (const [key, tile] of tiles) paintName(tile, sessions.get(key));
  for (const session of changed) {
    const tile = tiles.get(session.key);
    moved ||= tile?.dataset.section !== session.section;
    if (tile) paint(tile, session);
  }
  if (moved) arrangeTiles(changed);
  // The button that has the focus may have just been hidden.
  const tile = focused?.closest(".tile");
  if (tile?.isConnected && !focused?.checkVisibility()) find(".label", tile).focus({ preventScroll: true });
}

/** Gives each session that is to be shown a tile, in its place. @param {Session[]} changed */
export function arrangeTiles(changed = []) {
  const focused = document.activeElement;
  const [focusedKey, earlier] = [keyAt(focused), shownOrder];
  const all = knownOrder.flatMap((key) => known.get(key) ?? []);
  const found = applyFilter(all);
  sizeTiles(all);
  shownOrder = [];
  const lists = sections.map((section) => {
    const held = found.filter((session) => session.section === section.dataset.section);
    const shown = found.length > MOST_TILES && !("whole" in section.dataset) ? cut(held, focusedKey) : held;
    write(find(".count", section), String(held.length));
    write(find(".show-all", section), shown.length < held.length ? `Show ${held.length - shown.length} more` : "");
    set(section, { "--tiles": Math.min(shown.length, MOST_COLUMNS) });
    section.hidden = held.length === 0;
    shownOrder.push(...shown.map(({ key }) => key));
    return shown.map((session) => tiles.get(session.key) ?? addTile(session));
  });
  const kept = new Set(shownOrder);
  for (const [key, tile] of tiles) {
    if (kept.has(key)) continue;
    if (key === focusedKey) vacancy = earlier.slice(0, earlier.indexOf(key)).filter((key) => kept.has(key)).length;
    stopClocksIn(tile);
    tiles.delete(key);
    tile.remove();
  }
  const movers = new Set(changed.map(({ key }) => tiles.get(key)));
  sections.forEach((section, at) => arrange(find("ul", section), lists[at], movers));
  markNext(nextKey);
  // An element that moves or goes loses the focus.
  if (!(focused instanceof HTMLElement) || focused === document.activeElement) return;
  (focused.isConnected ? focused : tileFor(focusedKey)?.querySelector("button"))?.focus({ preventScroll: true });
}

/** A section's first session and its newest, and the one that has the focus.
 * @param {Session[]} held @param {string | undefined} focusedKey */
function cut(held, focusedKey) {
  const newest = held.slice(1).sort((one, other) => other.state_since - one.state_since);
  const kept = new Set([held[0], ...newest.slice(0, CUT_SECTION - 1)]);
  return held.filter((session) => kept.has(session) || session.key === focusedKey);
}

/** @param {Session[]} all */
function sizeTiles(all) {
  const count = (/** @type {string} */ name) => all.filter(({ section }) => section === name).length;
  const [attended, needing] = [all.length - count("jobs"), count("needs_you")];
  for (const section of sections) {
    const name = section.dataset.section;
    const size = SIZES.find((most) => attended <= most.attended || (name === "needs_you" && needing <= most.needing));
    set(section, { "data-size": size && name !== "jobs" ? size.name : "small" });
  }
  const isCrowd = SIZES.every((most) => all.length > most.attended);
  set(document.body, { "data-crowd": all.length === 0 ? "none" : isCrowd ? "many" : "some" });
}

/** Gives every session of a section its tile. @param {Element} button */
export function showAll(button) {
  const section = sections.find((section) => section.contains(button));
  if (!section) return;
  const earlier = new Set(shownOrder);
  set(section, { "data-whole": "" });
  arrangeTiles();
  focusTile(shownOrder.find((key) => !earlier.has(key)));
}

/**
 * Moves as few tiles as it can, since one that moves is drawn afresh.
 * @param {Element} list @param {HTMLElement[]} wanted @param {Set<Element | undefined>} movers
 */
function arrange(list, wanted, movers) {
  let place = list.firstElementChild;
  for (const tile of wanted) {
    while (place && place !== tile && movers.has(place) && !movers.has(tile)) {
      const stray = place;
      place = stray.nextElementSibling;
      stray.remove();
    }
    if (place === tile) place = tile.nextElementSibling;
    else list.insertBefore(tile, place);
  }
}

/** @param {Session} session */
function addTile(session) {
  const tile = makeTile(session);
  tiles.set(session.key, tile);
  return tile;
}

/** Shows which tile the `N` key leads to. @param {string | null} key */
export function markNext(key) {
  nextKey = key;
  const tile = tiles.get(key ?? "");
  if (tile === next) return;
  next?.removeAttribute("data-next");
  next = tile && set(tile, { "data-next": "" });
}

/** A session's tile, or the one that has taken its place. @param {string | undefined} key */
function tileFor(key) {
  return key === undefined ? undefined : (tiles.get(key) ?? tiles.get(keyBeside(key, 1) ?? ""));
}

/** @param {string | undefined} key */
export function focusTile(key) {
  const tile = tileFor(key);
  if (!tile) return;
  find(".label", tile).focus({ preventScroll: true });
  tile.scrollIntoView({ block: "nearest" });
}

/** The key of the tile that holds `target`. @param {EventTarget | null} target */
export function keyAt(target) {
  return target instanceof Element ? (target.closest("[data-key]")?.getAttribute("data-key") ?? undefined) : undefined;
}

/** The nearest tile in the row below (1) or above (-1). @param {string} key @param {number} step */
export function keyAcrossRows(key, step) {
  const box = (/** @type {string} */ key) => tiles.get(key)?.getBoundingClientRect() ?? new DOMRect();
  const from = box(key);
  let best = key;
  for (let at = shownOrder.indexOf(key) + step; at in shownOrder; at += step) {
    const { top, left } = box(shownOrder[at]);
    if (top === from.top) continue;
    if (best !== key && top !== box(best).top) break;
    if (best === key || Math.abs(left - from.left) < Math.abs(box(best).left - from.left)) best = shownOrder[at];
  }
  return best;
}

/**
 * The tile after (1) or before (-1) this one or the place where it was. With no key, the first.
 * @param {string | undefined} key @param {number} step @returns {string | undefined}
 */
export function keyBeside(key, step) {
  if (key === undefined) return shownOrder[0];
  const at = tiles.has(key) ? shownOrder.indexOf(key) + step : vacancy + Math.min(step, 0);
  return shownOrder[Math.max(0, Math.min(at, shownOrder.length - 1))];
}
