// Measures the dashboard for `benches/http.rs`, and prints one JSON line for each figure.

import fs from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { Home, launch } from "./home.js";

const CHANGES = 60;
const GEARS = 6;

/** In seconds. Chromium collects its garbage for half a minute after a change, which would swamp a still page's cost.
 * A minute then holds a step of every clock. */
const STILL = { settle: 30, watch: 60 };
const BUSY = { settle: 4, watch: 10 };

const now = () => performance.timeOrigin + performance.now();
const median = (samples) => samples.toSorted((one, other) => one - other)[samples.length >> 1];
const report = (what, value, unit, budget = null) => console.log(JSON.stringify([what, value, unit, budget]));

/** The processor time of all the browser's processes, in seconds. Linux only. */
async function browserTime(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const threads = processInfo.flatMap(({ id }) =>
    fs.readdirSync(`/proc/${id}/task`).map((thread) => `/proc/${id}/task/${thread}`),
  );
  return threads.reduce((sum, thread) => sum + parseInt(fs.readFileSync(`${thread}/schedstat`, "utf8")) / 1e9, 0);
}

async function idle(browser, what, { settle, watch, budget } = BUSY) {
  await pause(settle * 1000);
  const before = await browserTime(browser);
  await pause(watch * 1000);
  report(`browser CPU, ${what}`, (100 * ((await browserTime(browser)) - before)) / watch, "%", budget);
}

async function latency(home, page, count) {
  await page.evaluate(() => {
    const now = () => performance.timeOrigin + performance.now();
    window.times = [];
    const note = () => {
      const changed = now();
      // A task that is queued during a frame runs once that frame has been laid out and painted.
      requestAnimationFrame(() => setTimeout(() => window.times.push([changed, now()])));
    };
    // This changes in the same task as the tiles do.
    new MutationObserver(note).observe(document.body, { attributeFilter: ["data-overall"] });
  });
  const sent = [];
  for (let change = 0; change < CHANGES; change++) {
    sent.push(now());
    await (change % 2 ? home.hook("p0", "Stop") : home.ask("p0"));
    await pause(150);
    await page.waitForFunction((change) => window.times.length > change, change);
  }
  const times = await page.evaluate(() => window.times);
  const since = (column) => median(sent.map((at, change) => times[change][column] - at));
  report(`hook sent to page changed, ${count} sessions`, since(0), "ms", 20);
  report(`hook sent to frame painted, ${count} sessions`, since(1), "ms", 20);
}

const browser = await launch();
try {
  const page = await browser.newPage();
  for (const count of [1, 10, 1000]) {
    const home = await new Home().start();
    try {
      for (let number = 0; number < count; number++) await home.finish(`p${number}`);
      await page.goto(home.address);
      await page.waitForSelector(".tile");
      report(`page loaded, ${count} sessions`, await page.evaluate(() => performance.now()), "ms");
      await latency(home, page, count);
      if (count < GEARS) continue;
      await idle(browser, `${count} finished sessions`, STILL);
      await home.ask("p0");
      await idle(browser, `${count} sessions, one clock counting seconds`);
      for (let number = 0; number < GEARS; number++) await home.work(`p${number}`);
      await idle(browser, `${count} sessions, six gears turning, no GPU`, { ...BUSY, budget: 2 });
    } finally {
      await home.remove();
    }
  }
  // Last, since Chromium has work of its own to do in its first minutes.
  await page.goto("about:blank");
  await idle(browser, "a blank page", STILL);
} finally {
  await browser.close();
}
