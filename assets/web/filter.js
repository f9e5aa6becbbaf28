// The field that narrows the tiles down to the sessions that have certain words.

/** @import { Session } from "./updates.d.ts" */

import { find, write } from "./dom.js";

export const field = /** @type {HTMLInputElement} */ (find("#filter input"));

/** @param {() => void} redraw */
export function startFilter(redraw) {
  field.addEventListener("input", () => {
    redraw();
    scrollTo(0, 0);
  });
}

export const isFiltering = () => field.value.trim() !== "";

export function clearFilter() {
  field.value = "";
  field.dispatchEvent(new Event("input"));
}

/** The sessions that have each word somewhere, like `filter::matches` in Rust. @param {Session[]} sessions */
export function applyFilter(sessions) {
  const words = field.value.toLowerCase().split(/\s+/);
  const found = sessions.filter(({ searched }) => words.every((word) => searched.includes(word)));
  write(find("#found"), isFiltering() ? `${found.length} of ${sessions.length}` : "");
  find("#no-match").hidden = found.length > 0 || sessions.length === 0;
  return found;
}
