// The keyboard. `index.html` lists the keys for the user.

/** @import { Action } from "./updates.d.ts" */

import { closeDialogs, openDialog } from "./dialogs.js";
import { dialog } from "./dom.js";
import { clearFilter, field, isFiltering } from "./filter.js";
import { inspected } from "./inspector.js";
import { focusTile, keyAcrossRows, keyAt, keyBeside } from "./tiles.js";

/** Only these act again while they are held. */
const REPEATING = /^(j|k|Arrow.*)$/;

/**
 * @param {object} actions
 * @param {(key?: string) => void} actions.go
 * @param {(key?: string) => void} actions.open
 * @param {(wanted: Action[], key?: string) => void} actions.mark
 */
export function startKeys({ go, open, mark }) {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || dialog("#help").open) return;
    if (event.target === field) return typeInFilter(event);
    const key = inspected() ?? keyAt(document.activeElement);
    const moveTo = (/** @type {string | undefined} */ key) => (inspected() ? open(key) : focusTile(key));
    const turnTo = (/** @type {string} */ page) => {
      closeDialogs();
      location.hash = page;
    };
    /** @type {Record<string, () => unknown>} */
    const keys = {
      j: () => moveTo(keyBeside(key, 1)),
      k: () => moveTo(keyBeside(key, -1)),
      g: () => key && go(key),
      n: () => go(),
      m: () => mark(["seen"], key),
      z: () => mark(["snooze", "wake"], key),
      s: () => turnTo(""),
      l: () => turnTo("log"),
      u: () => turnTo("usage"),
      i: () => turnTo(location.hash === "#icon" ? "" : "icon"),
      "?": () => openDialog(dialog("#help")),
      "/": () => {
        if (document.body.dataset.page !== "sessions") keys.s();
        closeDialogs();
        // The page would turn only after the next key, which must find the field.
        document.body.dataset.page = "sessions";
        field.focus();
        field.select();
      },
    };
    if (location.hash === "#icon") keys.Escape = keys.s;
    // Elsewhere the arrows scroll.
    if (document.body.dataset.page === "sessions" && !inspected()) {
      if (isFiltering()) keys.Escape = clearFilter;
      keys.ArrowRight = keys.j;
      keys.ArrowLeft = keys.k;
      keys.ArrowDown = () => focusTile(key ? keyAcrossRows(key, 1) : keyBeside(key, 1));
      keys.ArrowUp = () => focusTile(key ? keyAcrossRows(key, -1) : keyBeside(key, -1));
    }
    // The page writes its keys as capitals.
    const pressed = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    // Enter would press a button again and again.
    if (event.repeat && pressed === "Enter") event.preventDefault();
    if (!Object.hasOwn(keys, pressed)) return;
    event.preventDefault();
    if (!event.repeat || REPEATING.test(pressed)) keys[pressed]();
  });
}

/** @param {KeyboardEvent} event */
function typeInFilter(event) {
  if (!["Escape", "Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  if (event.key !== "Escape") return focusTile(keyBeside(undefined, 1));
  clearFilter();
  field.blur();
}
