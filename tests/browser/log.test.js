// The log page.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { audit } from "./audit.js";
import { JOB, until } from "./home.js";
import { expect, expectText, scenario, texts } from "./scenario.js";

const MINUTE = 60_000;

/** A zone in which it is now between `hour` and the next, and its latest midnight. */
function zoneAt(hour) {
  const east = ((hour - new Date().getUTCHours() + 36) % 24) - 12;
  const midnight = Math.floor((Date.now() + east * 60 * MINUTE) / 86_400_000) * 86_400_000 - east * 60 * MINUTE;
  return { timezoneId: `Etc/GMT${east > 0 ? "-" : "+"}${Math.abs(east)}`, midnight };
}

/** Starts afresh with events that came while no daemon ran, as `[instant, name, tool]`, from clients that have gone. */
async function missed(home, sessions) {
  await home.stop();
  fs.rmSync(`${home.root}/.local/state/andon`, { recursive: true });
  for (const { project, agent, title, events } of sessions) {
    const origin = { route: "command", agent, process: { pid: spawnSync("true").pid, start: 1 } };
    for (const [at, name, tool] of events) {
      const event = { session: `${project}-id`, cwd: `/home/me/src/${project}`, name, tool, title, text: `${at}` };
      home.write(
        `.local/state/andon/inbox/${BigInt(at * 1000) << 10n}.json`,
        JSON.stringify({ hook: [event, origin] }),
      );
    }
  }
  await home.start();
}

const { timezoneId, midnight } = zoneAt(15);
const context = { timezoneId, permissions: ["clipboard-read", "clipboard-write"] };
const at = (hours, minutes = 0) => midnight + (hours * 60 + minutes) * MINUTE;
const totals = (page) => async () => (await page.textContent("#log .rest")).replaceAll("\u00a0", " ");
const cells = (page, table) => texts(page, `${table} tbody :is(th, td)`);

scenario(
  "an empty day says so, and a turn appears as it happens",
  async ({ home, open }) => {
    const page = await open();
    await page.keyboard.press("l");
    await page.getByText("No turns yet today").waitFor();
    await home.ask("<b>api<b>");
    home.command("triage", "UserPromptSubmit", { prompt: "Label the issues" }, JOB);
    home.command("nightly", "UserPromptSubmit", { prompt: "Run the tests" }, JOB);
    await expect(texts(page, ".log-label"), ["<b>api<b>", "Jobs"]);
    await expect(texts(page, ".log-last"), ["permission", "working"]);
    home.command("nightly", "StopFailure", { error: "server_error" }, JOB);
    await expect(async () => /nightly failed/.test((await texts(page, ".log-facts")())[1]), true);
    await page.keyboard.press("ArrowLeft");
    await page.getByText("No turns on this day").waitFor();
    await expect(texts(page, "#log h1"), ["Yesterday"]);

    home.configure("log_turns = false");
    await page.getByText("The log is turned off").waitFor();
  },
  { context },
);

scenario(
  "lanes and totals follow the viewer's day, and split a turn at midnight",
  async ({ home, open }) => {
    const night = [
      [at(0, -20), "UserPromptSubmit"],
      [at(0, 10), "Stop"],
    ];
    const morning = [
      [at(6), "UserPromptSubmit"],
      [at(7), "PermissionRequest", "Bash"],
      [at(7, 30), "PostToolUse", "Bash"],
      [at(8), "Stop"],
      [at(9), "UserPromptSubmit"],
      [at(10), "PreToolUse", "Bash"],
    ];
    await missed(home, [
      { project: "night", events: night },
      { project: "api", agent: "codex", events: morning },
    ]);
    const page = await open("#log");
    await expect(totals(page), "3 turns · 2h40m worked · 30m00s waiting for you");
    assert.deepEqual(await texts(page, ".log-last")(), ["done 00:10", "died 10:00"]);
    const projects = ["api", "", "2", "2h30m", "30m00s", "night", "", "1", "10m00s", "–"];
    assert.deepEqual(await cells(page, ".log-projects")(), projects);
    assert.deepEqual(await cells(page, ".log-tools")(), ["Bash", "1", "30m00s"]);

    const middle = async (name) => {
      const { x, width } = await page.locator(".log-ruler").getByText(name).boundingBox();
      return x + width / 2;
    };
    const wait = page.locator(".log-track [data-state=waiting_permission]");
    const [seven, eight] = [await middle("07:00"), await middle("08:00")];
    const box = await wait.evaluate((path) => path.getBoundingClientRect().toJSON());
    assert.ok(Math.abs(box.x - seven) < 2 && Math.abs(box.width - (eight - seven) / 2) < 2, JSON.stringify(box));
    assert.equal(await wait.evaluate((path) => getComputedStyle(path).fill), "rgb(210, 35, 35)");
    await wait.hover();
    await expect(() => page.locator(".log-lane .log-track").last().getAttribute("title"), "permission 07:00–07:30");

    await page.getByRole("button", { name: "Earlier day" }).click();
    await expect(totals(page), "1 turn · 20m00s worked · 0s waiting for you");
    await expectText(page, ".log-last", /^done [A-Z][a-z]{2}$/);
    await page.getByRole("button", { name: "Today" }).click();
    await expect(texts(page, ".log-label"), ["night", "api"]);

    await page.locator(".log-lane summary").last().click();
    await page.getByRole("button", { name: "Copy" }).click();
    await page.getByText("Copied").waitFor();
    assert.equal(
      await page.evaluate(() => navigator.clipboard.readText()),
      "cd /home/me/src/api && codex resume api-id",
    );
    await home.work("new");
    await until(async () => (await page.locator(".log-lane").count()) === 3);
    assert.equal(await page.evaluate(() => document.activeElement.textContent), "Copied");
  },
  { context },
);

scenario(
  "the page passes an accessibility audit and fits a phone, light and dark",
  async ({ home, open }) => {
    const long = "W".repeat(120);
    const events = [
      [at(9), "UserPromptSubmit"],
      [at(11), "PermissionRequest", long],
      [at(12), "StopFailure"],
    ];
    await missed(home, [{ project: long, title: long, events }]);
    await home.work("api");
    const page = await open("#log");
    await page.locator(".log-lane summary").first().click();
    await audit(page, "the log");
    await page.setViewportSize({ width: 390, height: 844 });
    await expect(texts(page, ".log-tools thead th:visible"), ["Tool", "Asked", "Waited"]);
  },
  { context },
);

scenario("without the daemon, the log keeps its heading and its day", async ({ home, open }) => {
  const page = await open();
  await home.stop();
  await page.keyboard.press("l");
  await expect(texts(page, "#log :is(h1, .log-today):visible"), ["Today"]);
  const isOfYesterday = (request) => Number(new URL(request.url()).searchParams.get("until") ?? Infinity) <= Date.now();
  const failed = page.waitForEvent("requestfailed", isOfYesterday);
  await page.keyboard.press("ArrowLeft");
  await failed;
  await home.start();
  await page.getByText("No turns yet today").waitFor();
});
