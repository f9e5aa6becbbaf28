// Times of day and dates, in the viewer's zone, which over `ssh -L` need not be the daemon's.

/** @import { Phrase } from "./updates.d.ts" */

const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/** The start of the local day that is `days` after the one of `at`. @param {number} at @param {number} days */
export function midnight(at, days) {
  const date = new Date(at);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days).getTime();
}

export const weekday = (/** @type {number} */ at) => WEEKDAYS[new Date(at).getDay()];

const dayOfMonth = (/** @type {number} */ at) => `${new Date(at).getDate()} ${MONTHS[new Date(at).getMonth()]}`;

/** `14 Feb 2026`. @param {number} at */
export const date = (at) => `${dayOfMonth(at)} ${new Date(at).getFullYear()}`;

/** `14:05`. @param {number} at */
export const timeOfDay = (at) => new Date(at).toTimeString().slice(0, 5);

/** `14:05` today, `Wed 04:00` within six days, else `20 Nov 04:00`, like `format::moment` in Rust. @param {number} at */
function moment(at) {
  const [rounded, now] = [at + 30_000, Date.now()];
  if (midnight(rounded, 0) === midnight(now, 0)) return timeOfDay(rounded);
  const isNear = rounded > now && rounded < midnight(now, 7);
  return `${isNear ? weekday(rounded) : dayOfMonth(rounded)} ${timeOfDay(rounded)}`;
}

/** @param {Phrase | null | undefined} phrase */
export function local(phrase) {
  return phrase?.at ? phrase.words.replace("{}", moment(phrase.at)) : phrase?.words;
}
