// Decides when to call the user: as a session comes to need them, ends a long turn, meets a limit or dies.

/** @import { Session } from "./updates.d.ts" */

import { element, find } from "./dom.js";
import { inherited, notify } from "./notifications.js";
import { chime } from "./sound.js";
import { shareFocus } from "./tabs.js";

/** A dialog that a rule or another hook settles at once calls nobody. */
const SETTLING_TIME = 1000;

/** Nothing answers a death, so its notification goes after this long. */
const DEATH_NOTICE_TIME = 3_600_000;

/** Enough for a screen reader to catch up with. */
const MOST_ANNOUNCEMENTS = 5;

/** As many sessions as a daemon holds. Past it, the one longest unchanged is forgotten. */
const MOST_KNOWN = 10_000;

/** @typedef {{ session: Session, timer?: number, end: AbortController }} Call */

/** @typedef {Pick<Session, "state" | "state_since">} Spell */
/** @typedef {Spell & { told: boolean, covered?: boolean }} Known */

/** @type {Map<string, Call>} */
const calls = new Map();
/** What the user last knew of each session, kept after it has gone. @type {Map<string, Known>} */
const known = new Map();

/** @param {Session} session */
export function noteDeath(session) {
  // It has a key of its own, since the session may be resumed and call again.
  make({ ...session, key: `${session.key} died`, state: "error" }, AbortSignal.timeout(DEATH_NOTICE_TIME));
}

/** @param {string} key @param {Session | undefined} session @param {boolean} isNews */
export function noteChange(key, session, isNews) {
  shareFocus();
  const standing = calls.get(key);
  // The hook that says what a session waits for can come just after the news that it waits.
  if (standing && session?.call && isSame(standing.session, session)) {
    standing.session = session;
    return;
  }
  clearTimeout(standing?.timer);
  standing?.end.abort();
  calls.delete(key);
  // A remote's sessions drop out with their link or the daemon, and come back with nothing new to tell.
  if (!session || session.lost) return;

  const last = known.get(key);
  if (session.state === "compacting") {
    // The client compacts an idle session by itself. That is no turn, and what shows again afterwards is no news.
    if (last?.state === "waiting_input") last.covered = true;
  } else if (session.call && isNews && !(last?.told && isSame(last, session)) && !isUncovered(last, session)) {
    const call = begin(session);
    call.timer = setTimeout(() => (remember(call.session, true), make(call.session, call.end.signal)), SETTLING_TIME);
  } else {
    remember(session, session.call !== null);
    const stood = !isNews && session.call && inherited.some((spell) => spell.key === key && isSame(spell, session));
    if (stood) notify(session, begin(session).end.signal, true);
  }
}

/** @param {Session} session */
function begin(session) {
  /** @type {Call} */
  const call = { session, end: new AbortController() };
  calls.set(session.key, call);
  return call;
}

/** Another machine's instants shift a little with each new link, and all go back with the clock.
 * @param {Spell} earlier @param {Spell} later */
function isSame(earlier, later) {
  return earlier.state === later.state && later.state_since < earlier.state_since + SETTLING_TIME;
}

/** @param {Known | undefined} last @param {Session} session */
function isUncovered(last, session) {
  return last?.covered && last.state === session.state;
}

/** @param {Session} session @param {boolean} told */
function remember({ key, state, state_since }, told) {
  known.delete(key);
  known.set(key, { state, state_since, told });
  const [oldest] = known.keys();
  if (known.size > MOST_KNOWN) known.delete(oldest);
}

/** Calls by screen reader, sound and notification. @param {Session} session @param {AbortSignal} end */
function make(session, end) {
  const announcements = find("#announcements");
  announcements.append(element("p", "", `${session.call}. ${session.detail}`));
  if (announcements.children.length > MOST_ANNOUNCEMENTS) announcements.firstElementChild?.remove();
  chime(session.section === "done" ? "finished" : session.state === "error" ? "error" : "needs_you");
  notify(session, end);
}
