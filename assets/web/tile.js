// What one tile shows of its session.

/** @import { Session } from "./updates.d.ts" */

import { age, laps, remarkNow, startClock, stopClock, stopwatch } from "./clocks.js";
import { find, set, write } from "./dom.js";
import { light } from "./icons.js";
import { shortenAmong } from "./shorten.js";
import { local } from "./times.js";

const template = /** @type {HTMLTemplateElement} */ (find("#tile"));
const [names, hosts] = [nameWriter(), nameWriter()];

/** @param {Session} session */
export function makeTile(session) {
  const tile = set(find("li", document.importNode(template.content, true)), { "data-key": session.key });
  paint(tile, session);
  return tile;
}

/** Whether the names in use have changed, so that each must be painted again. @param {Session[]} all */
export function learnNames(all) {
  return [names.learn(all.map(({ name }) => name)), hosts.learn(all.map(({ host }) => host ?? ""))].includes(true);
}

/** Writes names so that each can be told from the others that it has learnt. */
function nameWriter() {
  let learnt = new Set();
  return {
    write: shortenAmong([]),
    /** @param {string[]} all */
    learn(all) {
      const present = new Set(all);
      if (present.size === learnt.size && all.every((name) => learnt.has(name))) return false;
      [learnt, this.write] = [present, shortenAmong([...present])];
      return true;
    },
  };
}

/** @param {HTMLElement} tile @param {Session | undefined} session */
export function paintName(tile, session) {
  if (!session) return;
  set(names.write(find(".name", tile), session.name), { title: null });
  set(find(".label", tile), { title: session.title });
  hosts.write(find(".host", tile), session.host ?? "");
}

/** @param {HTMLElement} tile @param {Session} session */
export function paint(tile, session) {
  paintHeading(tile, session);
  paintName(tile, session);
  write(find(".agent", tile), session.agent);
  set(find(".task", tile), { title: session.task });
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
  write(find(".twin", target), session.number === null ? "" : ` #${session.number}`);
  write(find(".task", target), session.task);
  write(find(".state", target), session.state_label);
  write(find(".resets", target), local(session.resets));
  for (const button of target.querySelectorAll("[data-action]")) {
    const action = button.getAttribute("data-action");
    button.toggleAttribute("hidden", !session.actions.some((offered) => offered === action));
  }
  const { remark } = session;
  if (remark) startClock(find(".remark", target), remark.from, () => remarkNow(remark));
  else stopClock(find(".remark", target), "");
  const clock = find(".clock", target);
  if (session.lost) stopClock(clock, "out of reach");
  else startClock(clock, session.state_since, ["done", "idle"].includes(session.section) ? age : stopwatch);
}

/** The boards' work ring. @param {HTMLElement} lamp @param {Session | undefined} session */
export function showWork(lamp, session) {
  const since = session?.working_since ?? null;
  set(lamp, { "data-working": since === null ? null : "" });
  if (!session || since === null) stopClock(lamp);
  else startClock(lamp, since - session.worked_ms, laps, (reading) => set(lamp, { "--laps": reading }));
}
