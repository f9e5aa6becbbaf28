// One session in full: its task, its last prompt, all that it asks, where it runs, and behind those its latest
// hook events, and the fields of the newest.

/** @import { Session } from "./updates.d.ts" */

import { age, startClock, stopClock, stopClocksIn, stopwatch } from "./clocks.js";
import { openDialog } from "./dialogs.js";
import { dialog, element, fill, find, set, write } from "./dom.js";
import { field } from "./filter.js";
import { light } from "./icons.js";
import { paintHeading } from "./tile.js";
import { focusTile } from "./tiles.js";

const panel = dialog("#inspector");
const timeOfDay = new Intl.DateTimeFormat([], { timeStyle: "medium", hourCycle: "h23" });

panel.addEventListener("close", () => document.activeElement === field || focusTile(panel.dataset.key));

/** The key of the session on show. */
export const inspected = () => (panel.open ? panel.dataset.key : undefined);

/** Keeps what was last known of the session on show, now that it has gone. @param {boolean} [died] */
export function showEnded(died) {
  if (find("#ended").textContent) return;
  write(find("#ended"), died ? "This session died in the middle of a turn." : "This session has ended.");
  stopClocksIn(set(panel, { "data-ended": "" }));
  keepFocus();
}

/** @param {Session} session */
export function inspect(session) {
  if (panel.dataset.key !== session.key) panel.scrollTop = 0;
  // An icon that has been stopped must be lit anew.
  if ("ended" in panel.dataset) light(find(".lamp", panel), null);
  paintHeading(set(panel, { "data-key": session.key, "data-ended": null }), session);
  write(find("#ended"), "");
  write(find(".name", panel), session.name);
  write(find(".host", panel), session.host);
  write(find(".detail", panel), session.full_detail || session.detail);
  write(find("#prompt"), session.last_prompt);
  find("#asked").hidden = !session.last_prompt;

  const { working_since: since, worked_ms: worked, context_percent: context, events } = session;
  if (since === null) stopClock(find("#worked"), stopwatch(worked / 1000));
  else startClock(find("#worked"), since - worked, stopwatch);
  startClock(find("#started"), session.created_at, age);
  write(find("#context"), context === null ? "–" : `${Math.round(context)}%`);
  write(find("#subagents"), String(session.subagents));

  list(find("#facts"), [
    ["Project", session.root],
    ["Directory", session.cwd === session.root ? null : session.cwd],
    ["Branch", session.branch],
    ["Agent", session.job ? `${session.agent}, as a job` : session.agent],
    ["Model", session.model],
    ["Pane", session.pane],
    ["Process", session.pid?.toString()],
    ["Account", session.account],
    ["Session", session.id],
  ]);
  const rows = events.map(({ number, at, summary }) =>
    element("li", "", element("span", "number", `#${number}`), summary, element("time", "", timeOfDay.format(at))),
  );
  fill(find("#events"), ...rows);
  write(find("#newest"), events[0]?.name);
  list(
    find("#fields"),
    session.fields.map(([key, value]) => [key, value || "(empty)"]),
  );
  find("#hooks").hidden = events.length === 0;
  find("#no-hooks").hidden = events.length > 0;
  openDialog(panel);
  keepFocus();
}

/** The button that has the focus may have just been hidden. */
function keepFocus() {
  if (!document.activeElement?.checkVisibility()) find(".sheet", panel).focus({ preventScroll: true });
}

/**
 * Rows are kept and rewritten, so that a path stays selected while events go by.
 * @param {HTMLElement} target @param {[string, string | null | undefined][]} pairs
 */
function list(target, pairs) {
  const texts = pairs.filter(([, value]) => value).flat();
  while (target.children.length > texts.length) target.lastElementChild?.remove();
  texts.forEach((text, at) =>
    write(target.children[at] ?? target.appendChild(element(at % 2 ? "dd" : "dt", "")), text),
  );
}
