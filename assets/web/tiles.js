// The tiles, in the daemon's order and sections. A change touches only the tiles that it is about.

/** @import { Session } from "./updates.d.ts" */

import { age, laps, remarkNow, startClock, stopClock, stopwatch } from "./clocks.js";
import { find, set, write } from "./dom.js";
import { light } from "./icons.js";

/** Every tile adds to the cost of each frame, so a section has this many until it is asked for more. */
const MOST_TILES = 60;

/** A long name is cut before its last words, which are what tells it from its like. */
const LAST_WORDS = /[-_/@:( ].{1,12}$/u;

const template = /** @type {HTMLTemplateElement} */ (find("#tile"));
const sections = [...find("#sessions").querySelectorAll("section")];

/** @type {Map<string, HTMLElement>} */
const tiles = new Map();
/** @type {string[]} */
let knownOrder = [];
/** The keys that have tiles. @type {string[]} */
let shownOrder = [];
/** @type {HTMLElement | undefined} */
let next;

/** @param {Session[]} changed @param {string[]} order @param {Map<string, Session>} sessions */
export function showTiles(changed, order, sessions) {
  const focused = document.activeElement;
  let moved = order !== knownOrder;
  for (const session of changed) {
    const tile = tiles.get(session.key);
    moved ||= tile?.dataset.section !== session.section;
    if (tile) paint(tile, session);
  }
  if (!moved) return;
  [knownOrder, shownOrder] = [order, []];
  const [all, focusedKey] = [order.flatMap((key) => sessions.get(key) ?? []), keyAt(focused)];
  const lists = sections.map((section) => {
    const held = all.filter((session) => session.section === section.dataset.section);
    const shown = held.filter(({ key }, at) => at < MOST_TILES || "whole" in section.dataset || key === focusedKey);
    write(find(".count", section), String(held.length));
    write(find(".show-all", section), shown.length < held.length ? `Show ${held.length - shown.length} more` : "");
    section.hidden = held.length === 0;
    shownOrder.push(...shown.map(({ key }) => key));
    return shown.map((session) => tiles.get(session.key) ?? makeTile(session));
  });
  const kept = new Set(shownOrder);
  for (const [key, tile] of tiles) {
    if (kept.has(key)) continue;
    for (const part of [".clock", ".remark", ".lamp"]) stopClock(find(part, tile));
    tiles.delete(key);
    tile.remove();
  }
  const movers = new Set(changed.map(({ key }) => tiles.get(key)));
  sections.forEach((section, at) => arrange(find("ul", section), lists[at], movers));
  // An element that moves loses the focus.
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

/** Gives every session of a section its tile. @param {Element} button @param {Map<string, Session>} sessions */
export function showAll(button, sessions) {
  const section = sections.find((section) => section.contains(button));
  if (!section) return;
  set(section, { "data-whole": "" });
  showTiles([], [...knownOrder], sessions);
  focusTile(keyAt(find("ul", section).children[MOST_TILES]));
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
function makeTile(session) {
  const tile = set(find("li", document.importNode(template.content, true)), { "data-key": session.key });
  tiles.set(session.key, tile);
  paint(tile, session);
  return tile;
}

/** @param {HTMLElement} tile @param {Session} session */
function paint(tile, session) {
  paintHeading(tile, session);
  set(find(".go", tile), { "aria-label": `Go to ${session.title}` });
  write(find(".detail", tile), session.detail);
  write(find(".job", tile), session.job && session.section !== "jobs" ? "job" : "");
  write(find(".model", tile), session.model);
  const { context_percent: context, subagents } = session;
  const used = context === null ? "" : `${Math.round(context)}% context`;
  write(set(find(".context", tile), { "--percent": context, "data-full": session.context_is_full ? "" : null }), used);
  write(find(".subagents", tile), subagents ? `${subagents} subagent${subagents > 1 ? "s" : ""}` : "");
  write(find(".shell", tile), session.background_shell ? "background shell" : "");
}

/** What a tile and the inspector both show. @param {HTMLElement} target @param {Session} session */
export function paintHeading(target, session) {
  set(target, {
    "data-state": session.state,
    "data-section": session.section,
    "data-unseen": session.unseen ? "" : null,
  });
  light(find(".lamp", target), session.icon);
  showWork(find(".lamp", target), session);
  const end = LAST_WORDS.exec(session.name)?.[0] ?? "";
  write(find(".start", target), session.name.slice(0, session.name.length - end.length));
  write(find(".end", target), end);
  write(find(".twin", target), session.number === null ? "" : ` #${session.number}`);
  write(find(".agent", target), session.agent);
  write(find(".task", target), session.task);
  write(find(".host", target), session.host);
  write(find(".state", target), session.state_label);
  write(find(".resets", target), session.resets);
  for (const button of target.querySelectorAll("[data-action]")) {
    const action = button.getAttribute("data-action");
    button.toggleAttribute("hidden", !session.actions.some((offered) => offered === action));
  }
  const { remark } = session;
  if (remark) startClock(find(".remark", target), remark.from, () => remarkNow(remark));
  else stopClock(find(".remark", target), "");
  const clock = find(".clock", target);
  if (session.lost) stopClock(clock, "out of reach");
  else startClock(clock, session.state_since, session.section === "done" ? age : stopwatch);
}

/** The boards' work ring. @param {HTMLElement} lamp @param {Session | undefined} session */
export function showWork(lamp, session) {
  const since = session?.working_since ?? null;
  set(lamp, { "data-working": since === null ? null : "" });
  if (!session || since === null) stopClock(lamp);
  else startClock(lamp, since - session.worked_ms, laps, (reading) => set(lamp, { "--laps": reading }));
}

/** Shows which tile the `N` key leads to. @param {string | null} key */
export function markNext(key) {
  const tile = tiles.get(key ?? "");
  if (tile === next) return;
  next?.removeAttribute("data-next");
  next = tile && set(tile, { "data-next": "" });
}

/** @param {string | undefined} key */
export function focusTile(key) {
  const tile = tiles.get(key ?? "");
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

/** The tile after (1) or before (-1) this one, or the first. @param {string | undefined} key @param {number} step */
export function keyBeside(key, step) {
  return key === undefined ? shownOrder[0] : (shownOrder[shownOrder.indexOf(key) + step] ?? key);
}
