// The message at the foot of the window.

import { find, write } from "./dom.js";

const TOAST_TIME = 8000;

const toast = find("#toast");
let timer = 0;

/** Shows `message` in place of any other. An empty one takes it away. @param {string} message */
export function say(message) {
  // Outside an open dialog it could be neither seen nor read out.
  const place = document.querySelector("dialog[open]") ?? document.body;
  if (toast.parentNode !== place) place.append(toast);
  write(toast, message);
  clearTimeout(timer);
  if (message) timer = setTimeout(say, TOAST_TIME, "");
}
