// Draws what the daemon sends. Every state, word and order is the daemon's; the page only keeps clocks ticking.

/** @import { Link } from "./link.js" */
/** @import { Action, Message, Session, Summary } from "./updates.d.ts" */

import { noteChange, noteDeath } from "./alerts.js";
import { runClocks } from "./clocks.js";
import { isSecondClick, openDialog } from "./dialogs.js";
import { dialog, element, fill, find, set } from "./dom.js";
import { clearFilter, isFiltering, startFilter } from "./filter.js";
import { learnIcons, lightTab } from "./icons.js";
import { inspect, inspected, showEnded } from "./inspector.js";
import { startKeys } from "./keys.js";
import { press, startLink } from "./link.js";
import { showSummary } from "./summary.js";
import { arrangeTiles, keyAt, markNext, showAll, showTiles } from "./tiles.js";
import { say } from "./toast.js";
import { showUsage } from "./usage.js";

/** @type {Map<string, Session>} */
const sessions = new Map();
/** @type {string[]} */
let order = [];
/** @type {Summary | undefined} */
let summary;

startKeys({ go, mark, open });
startFilter(arrangeTiles);
turnPage();
addEventListener("hashchange", turnPage);
addEventListener("click", click);
startLink(take, showLink);

/** @param {Message} message */
function take({ icons = {}, sessions: changed = [], ...message }) {
  // What was already so when the page opened is no news.
  const isNews = summary !== undefined;
  learnIcons(icons);
  if (message.daemon) {
    document.body.toggleAttribute("data-demo", message.daemon.is_demo);
    document.body.toggleAttribute("data-needs-setup", message.daemon.needs_setup);
  }
  for (const session of changed) {
    noteChange(session.key, session, isNews);
    sessions.set(session.key, session);
  }
  message.died?.forEach(noteDeath);
  if (message.order) {
    order = message.order;
    const present = new Set(order);
    for (const key of sessions.keys()) {
      if (present.has(key)) continue;
      noteChange(key, undefined, isNews);
      sessions.delete(key);
    }
  }
  summary = message.summary ?? summary;
  showLink("live");
  showTiles(changed, order, sessions);
  markNext(summary?.next ?? null);
  if (summary) showSummary(summary, order, sessions);
  const key = inspected();
  const shown = changed.find((session) => session.key === key);
  if (shown) inspect(shown);
  else if (key !== undefined && !sessions.has(key)) showEnded(message.died?.some((dead) => dead.key === key));
  if (message.usage) showUsage(message.usage);
  if (message.problems) fill(find("#problems"), ...message.problems.map((problem) => element("p", "notice", problem)));
}

/** @param {Link} link */
function showLink(link) {
  const [live, isDemo] = [link === "live", "demo" in document.body.dataset];
  const title = `${live ? summary?.headline : isDemo ? "Ended" : "Not connected"} · andon${isDemo ? " demo" : ""}`;
  if (document.title !== title) document.title = title;
  lightTab(live ? (summary?.icon ?? null) : null);
  if (document.body.dataset.link === link) return;
  document.body.dataset.link = link;
  find("#demo").hidden = !live || !isDemo;
  find("#demo-ended").hidden = link !== "gone" || !isDemo;
  find("#gone").hidden = link !== "gone" || isDemo;
  find("#outdated").hidden = link !== "outdated";
  find("#not-live").hidden = live;
  runClocks(live);
}

function turnPage() {
  const page = ["log", "usage", "icon"].find((name) => location.hash === `#${name}`) ?? "sessions";
  document.body.dataset.page = page;
  for (const link of find("nav").querySelectorAll("a")) {
    set(link, { "aria-current": link.dataset.page === page ? "page" : null });
  }
  scrollTo(0, 0);
}

/** @param {MouseEvent} event */
function click(event) {
  const { target } = event;
  if (!(target instanceof Element) || isSecondClick(event)) return;
  const key = keyAt(target);
  const action = target.closest("[data-action]")?.getAttribute("data-action");
  const endsSelection = !target.closest("button") && getSelection()?.type === "Range";
  if (target.closest(".go")) go(key);
  else if (action) press(action, key);
  else if (target.closest(".tile") && !endsSelection) open(key);
  else if (target.closest(".show-all")) showAll(target);
  else if (target.closest(".clear-filter")) clearFilter();
  else if (target.closest("#show-help")) openDialog(dialog("#help"));
  else if (target.closest("#reload")) location.reload();
}

/** @param {string | undefined} key */
function open(key) {
  const session = sessions.get(key ?? "");
  if (session) inspect(session);
}

/** With no key, goes where `andon next` would. @param {string} [key] */
function go(key) {
  if (key === undefined && !summary?.next && document.body.dataset.link === "live") say("No session needs you.");
  else press("go", key);
}

/**
 * Does the first of the `wanted` actions that the session offers.
 * @param {Action[]} wanted @param {string} [key]
 */
function mark(wanted, key = headInSight()) {
  const action = wanted.find((action) => sessions.get(key ?? "")?.actions.includes(action));
  if (action) press(action, key);
}

/** The headline's session, unless the page or a filter hides it. */
function headInSight() {
  const { page } = document.body.dataset;
  return page === "icon" || (page === "sessions" && !isFiltering()) ? (summary?.head ?? undefined) : undefined;
}
