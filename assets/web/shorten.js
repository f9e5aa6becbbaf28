// Writes a name so that, however little room it gets, what tells it from the names beside it stays in sight.
// The whole name stays in the page, to be found and read out. `parts.css` draws the short one in its place.

import { set, write } from "./dom.js";

/** How many letters of a word are kept before the place where it differs, and how many from there on. */
const REACH = { before: 6, after: 10 };

/** How many letters of a name's start come before all but its most telling word, and how many before its end. */
const START = { least: 4, enough: 8 };

const WORD_GAP = /[-_/\\@:.,\s]/u;
const segmenter = new Intl.Segmenter();
const ruler = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(0, 0).getContext("2d"));

/** The names that each element's must differ from. @type {WeakMap<Element, string[]>} */
const rivals = new WeakMap();

const watcher = new ResizeObserver((entries) => {
  // Everything is read before anything is written, so that the page is laid out once.
  const shorts = entries.map(({ target, contentRect }) => shortFor(target, contentRect.width));
  entries.forEach(({ target }, at) => set(/** @type {HTMLElement} */ (target), { "data-short": shorts[at] }));
});

/**
 * Returns a function that writes one of `names` into an element, which becomes a block and needs a limit to its width.
 * @param {string[]} names
 */
export function shortenAmong(names) {
  /** @template {HTMLElement} Target @param {Target} target @param {string} name */
  return (target, name) => {
    if (target.textContent === name && rivals.get(target) === names) return target;
    write(target, name);
    rivals.set(target, names);
    // An element is reported once when it is first observed.
    watcher.unobserve(target);
    watcher.observe(target);
    return set(target, { "data-name": "", title: name });
  };
}

/** `null` if the whole name fits. @param {Element} target @param {number} width */
function shortFor(target, width) {
  if (target.scrollWidth <= Math.ceil(width)) return null;
  const { fontWeight, fontSize, fontFamily, letterSpacing } = getComputedStyle(target);
  ruler.font = `${fontWeight} ${fontSize} ${fontFamily}`;
  ruler.letterSpacing = `${parseFloat(letterSpacing) || 0}px`;
  return shorten(target.textContent, rivals.get(target) ?? [], (text) => ruler.measureText(text).width <= width);
}

/**
 * Drops the end of `name`, unless that is what tells it from one of `others`. Then what they share is dropped.
 * @param {string} name @param {string[]} others @param {(text: string) => boolean} fits
 */
export function shorten(name, others, fits) {
  const letters = [...segmenter.segment(name)].map(({ segment }) => segment);
  const range = (from = 0, to = letters.length) => [...letters.keys()].slice(from, to);
  const spell = (/** @type {Set<number>} */ kept) =>
    letters.map((letter, at) => (kept.has(at) ? letter : at === 0 || kept.has(at - 1) ? "…" : "")).join("");
  /** As many letters as fit, of those given in order of worth. @param {number[]} wanted */
  const keep = (wanted) => {
    const kept = new Set();
    const tooMany = wanted.find((at) => !fits(spell(kept.add(at))));
    kept.delete(tooMany);
    return kept;
  };

  const [closest, ...further] = tellingWords(letters, others);
  const start = keep(range());
  if (!closest || closest.every((at) => start.has(at))) return spell(start);
  const [least, enough] = [range(0, START.least), range(0, START.enough)];
  return spell(keep([closest, least, ...further, enough, range(closest[0]), range()].flat()));
}

/**
 * The words that together tell a name from all others, the one for its closest likeness first. Each is the places of
 * its letters, beginning with the one that differs.
 * @param {string[]} letters @param {string[]} others
 */
function tellingWords(letters, others) {
  const isInWord = (/** @type {number} */ at) => at in letters && !WORD_GAP.test(letters[at]);
  const forkFrom = (/** @type {string} */ other) => {
    let read = 0;
    return letters.findIndex((letter) => !other.startsWith(letter, (read += letter.length) - letter.length));
  };
  const forks = others.map((other) => ({ other, fork: forkFrom(other) })).filter(({ fork }) => fork > 0);
  /** @type {{ text: string, places: number[] }[]} */
  const words = [];
  for (const { other, fork } of forks.sort((one, another) => another.fork - one.fork)) {
    if (words.some(({ text }) => !other.includes(text))) continue;
    const places = [fork];
    let [from, to] = [fork, fork + 1];
    while (to - fork < REACH.after && isInWord(to)) places.push(to++);
    while (fork - from < REACH.before && isInWord(from) && isInWord(from - 1)) places.push(--from);
    words.push({ text: letters.slice(from, to).join(""), places });
  }
  return words.map(({ places }) => places);
}
