// The keyboard. `index.html` lists the keys for the user.

/** @import { Action } from "./updates.d.ts" */

import { dialog } from "./dom.js";
import { inspected } from "./inspector.js";
import { focusTile, keyAcrossRows, keyAt, keyBeside } from "./tiles.js";

/**
 * @param {object} actions
 * @param {(key?: string) => void} actions.go
 * @param {(key: string) => void} actions.open
 * @param {(wanted: Action[], key?: string) => void} actions.mark
 */
export function startKeys({ go, open, mark }) {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || dialog("#help").open) return;
    const key = inspected() ?? keyAt(document.activeElement);
    const moveTo = (/** @type {string} */ key) => (inspected() ? open(key) : focusTile(key));
    const turnTo = (/** @type {string} */ page) => {
      dialog("#inspector").close();
      location.hash = page;
    };
    /** @type {Record<string, () => unknown>} */
    const keys = {
      j: () => moveTo(keyBeside(key, 1)),
      k: () => moveTo(keyBeside(key, -1)),
      g: () => key && go(key),
      n: () => go(),
      m: () => event.repeat || mark(["seen"], key),
      z: () => event.repeat || mark(["snooze", "wake"], key),
      s: () => turnTo(""),
      u: () => turnTo("usage"),
      i: () => turnTo(location.hash === "#icon" ? "" : "icon"),
      "?": () => dialog("#help").showModal(),
    };
    if (location.hash === "#icon") keys.Escape = keys.s;
    // Elsewhere the arrows scroll.
    if (document.body.dataset.page === "sessions" && !inspected()) {
      keys.ArrowRight = keys.j;
      keys.ArrowLeft = keys.k;
      keys.ArrowDown = () => focusTile(key ? keyAcrossRows(key, 1) : keyBeside(key, 1));
      keys.ArrowUp = () => focusTile(key ? keyAcrossRows(key, -1) : keyBeside(key, -1));
    }
    // The page writes its keys as capitals.
    const pressed = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (!Object.hasOwn(keys, pressed)) return;
    event.preventDefault();
    keys[pressed]();
  });
}
