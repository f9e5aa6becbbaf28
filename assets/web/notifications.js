// The bell button, and the browser's notifications. Each is shown by one tab, which also takes it away.

/** @import { Session } from "./updates.d.ts" */

import { find, set } from "./dom.js";
import { press } from "./link.js";
import { claim, hasAnyFocus, setting } from "./tabs.js";
import { say } from "./toast.js";

const BLOCKED = "Notifications are blocked. Allow them in the browser's settings for this site.";

const button = find("#notify");
const bell = setting("notify", showBell);
const permission = () => globalThis.Notification?.permission ?? "denied";
const rings = () => bell.isOn() && permission() === "granted";

/** This tab's notifications, and the sessions as they were then. @type {Map<Notification, Session>} */
const standing = new Map();

showBell();
addEventListener("focus", showBell);
navigator.permissions.query({ name: "notifications" }).then((status) => (status.onchange = showBell));
button.addEventListener("click", async () => {
  const wanted = !rings();
  const allowed = wanted && (await globalThis.Notification?.requestPermission()) === "granted";
  bell.turn(allowed);
  say(wanted && !allowed ? BLOCKED : "");
});

// A notification that outlived its page could be neither followed nor taken away. A reloaded page shows it anew.
addEventListener("pagehide", () => {
  const spells = [...standing.values()].map(({ key, state, state_since }) => ({ key, state, state_since }));
  sessionStorage.setItem("standing", JSON.stringify(spells));
  for (const notification of standing.keys()) notification.close();
});

/** What had notifications when this tab was reloaded. @type {Pick<Session, "key" | "state" | "state_since">[]} */
export const inherited = JSON.parse(sessionStorage.getItem("standing") ?? "[]");
sessionStorage.removeItem("standing");

/**
 * Shows the session's call until `signal` aborts, unless the user is looking at the dashboard.
 * @param {Session} session @param {AbortSignal} signal @param {boolean} isInherited
 */
export async function notify(session, signal, isInherited = false) {
  showBell();
  if (!rings() || !(await claim(`notify ${session.key}`, signal))) return;
  if ((!isInherited && (await hasAnyFocus())) || signal.aborted) return;
  const options = { body: session.detail, tag: session.key, ...(isInherited && { silent: true }) };
  const notification = new Notification(session.call ?? "", options);
  standing.set(notification, session);
  const remove = () => standing.delete(notification) && notification.close();
  signal.addEventListener("abort", remove);
  notification.addEventListener("close", remove);
  notification.addEventListener("click", (event) => {
    // The browser would otherwise raise its own window over the session's.
    event.preventDefault();
    remove();
    press("go", session.key).then((worked) => worked || focus());
  });
}

function showBell() {
  const isBlocked = permission() === "denied";
  set(button, {
    "aria-pressed": String(rings()),
    "aria-label": isBlocked ? "Notifications are blocked" : "Notifications",
    title: isBlocked ? BLOCKED : "Notifications",
    "data-thwarted": bell.isOn() && !rings() ? "" : null,
  });
}
