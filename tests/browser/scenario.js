// What every test has: the dashboard in a real browser, against a real daemon, and ways to look at it.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Home, launch, PATIENCE, until } from "./home.js";

export const FOCUS_COMMAND = `focus_command = 'echo "$MONITOR_SESSION_ID" >> "$HOME/visited"'`;

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

/** Runs `steps` with a new daemon and browser profile. Any script error, or request to elsewhere, fails the test. */
export function scenario(name, steps, options = {}) {
  test(name, async (t) => {
    const home = new Home();
    t.after(() => home.remove());
    home.configure(options.config ?? "");
    await options.prepare?.(home);
    await (options.demo ? home.startDemo() : home.start());
    const context = await browser.newContext({ reducedMotion: "reduce", ...options.context });
    context.setDefaultTimeout(PATIENCE);
    const faults = [];
    context.on("weberror", (fault) => faults.push(fault.error()));
    context.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
    context.on("request", (request) => request.url().startsWith(home.address) || faults.push(request.url()));
    const open = async (hash = "") => {
      const page = await context.newPage();
      await page.goto(home.address + hash);
      await page.waitForSelector("[data-link=live]", { state: "attached" });
      return page;
    };
    try {
      await steps({ home, open, context, t });
    } finally {
      await context.close();
    }
    assert.deepEqual(faults, []);
  });
}

/** Waits until `look` gives `wanted`, and shows the difference if it never does. */
export async function expect(look, wanted) {
  await until(async () => JSON.stringify(await look()) === JSON.stringify(wanted)).catch(() => {});
  assert.deepEqual(await look(), wanted);
}

/** The same for an element's text as it is drawn. */
export async function expectText(page, selector, pattern) {
  await until(async () => pattern.test(await page.innerText(selector))).catch(() => {});
  assert.match(await page.innerText(selector), pattern);
}

export const texts = (page, selector) => () => page.locator(selector).allTextContents();
export const labels = (page) => texts(page, ".tile .label");
export const focused = (page) => () => page.evaluate(() => document.activeElement.textContent);
export const tabIcon = async (page) => decodeURIComponent(await page.getAttribute("link[rel=icon]", "href"));
export const press = async (page, ...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};

/** For each element, whether it is drawn otherwise `time` later. */
export const moving =
  (page, selector, time = 1100) =>
  async () => {
    const look = () =>
      page.$$eval(selector, (parts) => parts.map((part) => getComputedStyle(part).transform + part.textContent));
    const before = await look();
    await page.waitForTimeout(time);
    return (await look()).map((after, at) => after !== before[at]);
  };
export const turning = (page) => moving(page, ".tile .gear");

/** Whether a picture of the element has anything but greys in it. */
export async function hasColour(page, selector) {
  const picture = [...(await page.locator(selector).screenshot())];
  return page.evaluate(async (bytes) => {
    const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
    const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    const { data } = canvas.getImageData(0, 0, image.width, image.height);
    return data.some((red, at) => at % 4 === 0 && Math.abs(red - data[at + 2]) > 24);
  }, picture);
}

/** Calls are made in order, so by the time of a new one any before it have been made too. */
export async function expectCalls(home, page, earlier) {
  await home.ask("last", "true");
  await expect(texts(page, "[role=log] p"), [...earlier, "last needs permission. Bash: true"]);
}
