// The link to the daemon: its messages come in by way of `worker.js`, and the user's presses go out.

/** @import { Message } from "./updates.d.ts" */
/** @typedef {"live" | "gone" | "outdated"} Link */

import { say } from "./toast.js";

/** When the daemon sent its last message, by its own clock. It refuses a press that reaches it long after. */
let heard = 0;
/** Aborted once the link is lost. */
let live = new AbortController();
/** The presses that have had no answer yet. @type {Set<string>} */
const pending = new Set();

/** @param {(message: Message) => void} take @param {(link: Link) => void} lose */
export function startLink(take, lose) {
  const worker = new SharedWorker("/worker.js", { type: "module" }).port;
  worker.onmessage = ({ data }) => {
    if (data === "gone" || data === "outdated") {
      live.abort();
      return lose(data);
    }
    const { sent_at, ...message } = JSON.parse(data);
    heard = sent_at;
    if (live.signal.aborted) live = new AbortController();
    if (Object.keys(message).length > 0) take(message);
  };
  addEventListener("pagehide", () => worker.postMessage("closing"));
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}

/**
 * Asks the daemon to do something, and says why if it doesn't.
 * @param {string} route @param {string} [key] @returns {Promise<boolean>} Whether it was done.
 */
export async function press(route, key) {
  const request = `/${route}?${new URLSearchParams(key === undefined ? {} : { key })}`;
  if (pending.has(request)) return false;
  pending.add(request);
  say("");
  try {
    const reply = await fetch(`${request}&heard=${heard}`, { method: "POST", signal: live.signal });
    if (!reply.ok) say((await reply.json()).error);
    return reply.ok;
  } catch {
    say("That failed: the daemon does not answer.");
    return false;
  } finally {
    pending.delete(request);
  }
}
