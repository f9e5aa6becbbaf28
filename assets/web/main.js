// Draws what the daemon sends. Every state, word and order is the daemon's; the page only keeps clocks ticking.

/** @import { Action, Message, Session, Summary } from "./updates.d.ts" */

import { startAlerts } from "./alerts.js";
import { runClocks } from "./clocks.js";
import { dialog, element, fill, find, set, write } from "./dom.js";
import { learnIcons, light, lightTab } from "./icons.js";
import { inspect, inspected } from "./inspector.js";
import { startKeys } from "./keys.js";
import { keyAt, markNext, showAll, showTiles, showWork } from "./tiles.js";
import { showUsage } from "./usage.js";

const TOAST_TIME = 8000;
const NO_BREAK = "\u00a0";

/** How many sessions each size of tile suits. */
const CROWDS = [
  { name: "none", most: 0 },
  { name: "few", most: 3 },
  { name: "some", most: 12 },
];

/** More than this many dots under the lone icon could not be told apart. */
const MOST_DOTS = 16;

/** @type {Map<string, Session>} */
const sessions = new Map();
/** @type {string[]} */
let order = [];
/** @type {Summary | undefined} */
let summary;
let toastTimer = 0;

const { noteChange, noteDeath } = startAlerts(go, complain);
startKeys({ go, mark, open: (key) => inspect(sessions.get(key)) });
turnPage();
addEventListener("hashchange", turnPage);
addEventListener("click", click);

const worker = new SharedWorker("/worker.js", { type: "module" }).port;
worker.onmessage = ({ data }) => (data === "gone" || data === "outdated" ? showLink(data) : take(JSON.parse(data)));
addEventListener("pagehide", () => worker.postMessage("closing"));
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

/** @param {Message} message */
function take({ icons = {}, sessions: changed = [], ...message }) {
  // What was already so when the page opened is no news.
  const isNews = summary !== undefined;
  learnIcons(icons);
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
  showTiles(changed, order, sessions);
  showSummary();
  showLink("live");
  const key = inspected();
  if (key !== undefined && (message.order || changed.some((session) => session.key === key)))
    inspect(sessions.get(key));
  if (message.usage) showUsage(message.usage);
  if (message.problems) fill(find("#problems"), ...message.problems.map((problem) => element("p", "notice", problem)));
}

function showSummary() {
  if (!summary) return;
  const attended = order.filter((key) => sessions.get(key)?.section !== "jobs").length || Math.min(order.length, 1);
  const crowd = CROWDS.find(({ most }) => attended <= most)?.name ?? "many";
  set(document.body, {
    "data-overall": summary.overall,
    "data-crowd": crowd,
    "data-agents": summary.several_agents ? "" : null,
  });
  write(find("#headline"), summary.headline);
  write(find("#rest"), summary.rest.map((count) => count.replaceAll(" ", NO_BREAK)).join(`${NO_BREAK}· `));
  markNext(summary.next);

  light(find("#icon .lamp"), summary.icon);
  showWork(find("#icon .lamp"), sessions.get(summary.lit ?? ""));
  write(find("#icon h1"), summary.headline);
  write(find("#icon .detail"), sessions.get(summary.head ?? "")?.detail);
  const [dots, shown] = [find("#dots"), order.length > 1 ? order.slice(0, MOST_DOTS) : []];
  while (dots.children.length > shown.length) dots.lastElementChild?.remove();
  shown.forEach((key, at) => {
    const dot = /** @type {HTMLElement} */ (dots.children[at] ?? dots.appendChild(element("i", "")));
    set(dot, { "data-state": sessions.get(key)?.state ?? null, "data-section": sessions.get(key)?.section ?? null });
  });
}

/** @param {"live" | "gone" | "outdated"} link */
function showLink(link) {
  const live = link === "live";
  const title = `${live ? summary?.headline : "Not connected"} · andon`;
  if (document.title !== title) document.title = title;
  lightTab(live ? (summary?.icon ?? null) : null);
  if (document.body.dataset.link === link) return;
  document.body.dataset.link = link;
  find("#gone").hidden = link !== "gone";
  find("#outdated").hidden = link !== "outdated";
  if (!live) dialog("#inspector").close();
  runClocks(live);
}

function turnPage() {
  const page = ["usage", "icon"].find((name) => location.hash === `#${name}`) ?? "sessions";
  document.body.dataset.page = page;
  for (const link of find("nav").querySelectorAll("a")) {
    set(link, { "aria-current": link.dataset.page === page ? "page" : null });
  }
  scrollTo(0, 0);
}

/** @param {MouseEvent} event */
function click({ target }) {
  if (!(target instanceof Element)) return;
  const key = keyAt(target);
  const action = target.closest("[data-action]")?.getAttribute("data-action");
  // A dialog's content fills it, so a click on the dialog itself is on its backdrop.
  if (target instanceof HTMLDialogElement || target.closest(".close")) target.closest("dialog")?.close();
  else if (target.closest(".go")) go(key);
  else if (action) post(action, key);
  else if (target.closest(".tile")) inspect(sessions.get(key ?? ""));
  else if (target.closest(".show-all")) showAll(target, sessions);
  else if (target.closest("#show-help")) dialog("#help").showModal();
  else if (target.closest("#reload")) location.reload();
}

/** With no key, goes where `andon next` would. @param {string} [key] */
function go(key) {
  if (key === undefined && !summary?.next) complain("No session needs you.");
  else post("go", key);
}

/**
 * Does the first of the `wanted` actions that the session offers. With no key, that is the headline's session.
 * @param {Action[]} wanted @param {string} [key]
 */
function mark(wanted, key = summary?.head ?? undefined) {
  const action = wanted.find((action) => sessions.get(key ?? "")?.actions.includes(action));
  if (action) post(action, key);
}

/** @param {string} route @param {string} [key] */
async function post(route, key) {
  try {
    const query = key === undefined ? "" : `?${new URLSearchParams({ key })}`;
    const reply = await fetch(`/${route}${query}`, { method: "POST" });
    if (!reply.ok) complain((await reply.json()).error);
  } catch {
    complain("The daemon does not answer.");
  }
}

/** @param {string} message */
function complain(message) {
  const toast = find("#toast");
  // Outside an open dialog it could be neither seen nor read out.
  const place = document.querySelector("dialog[open]") ?? document.body;
  if (toast.parentNode !== place) place.append(toast);
  write(toast, message);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => write(toast, ""), TOAST_TIME);
}
