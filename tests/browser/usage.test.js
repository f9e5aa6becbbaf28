// The usage page.

import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { until } from "./home.js";
import { expect, expectText, scenario, texts } from "./scenario.js";
import { weekOfUsage } from "./scenes.js";

const [HOUR, DAY] = [3_600_000, 86_400_000];
const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
const LOS_ANGELES = { timezoneId: "America/Los_Angeles" };

const limit = (utilization, resets) => ({ utilization, resets_at: new Date(resets).toISOString() });

function cache(home, utilization, { directory = ".claude", fetchedAtMs = Date.now() } = {}) {
  home.write(`${directory}/.claude.json`, JSON.stringify({ cachedUsageUtilization: { fetchedAtMs, utilization } }));
}

function work(home, project, output_tokens, model = "claude-sonnet-4-5") {
  const message = { id: `msg_${project}`, model, usage: { input_tokens: 0, output_tokens } };
  const line = { type: "assistant", cwd: `/src/${project}`, timestamp: new Date().toISOString(), message };
  home.write(`.claude/projects/-src-${project}/s.jsonl`, `${JSON.stringify(line)}\n`);
}

async function restartInUtc(home) {
  await home.stop();
  home.environment.TZ = "UTC";
  await home.start();
}

/** An update replaces the chart's elements, and one that has been replaced has no box. */
const boxOf = (locator) => until(() => locator.boundingBox());

/** The middle of an element, as a part of the plot's width. */
async function across(page, locator) {
  const [plot, box] = [await boxOf(page.locator(".plot")), await boxOf(locator)];
  return (box.x + box.width / 2 - plot.x) / plot.width;
}

scenario("the usage page shows limits, pace, the chart, projects, apps and the plan", async ({ home, open }) => {
  const page = await open("#usage");
  await page.getByText("No plan usage yet").waitFor();
  weekOfUsage(home);
  await expect(texts(page, ".figure b"), ["72%", "55%", "31%"]);
  const [session, week] = await texts(page, ".outlook")();
  assert.match(session, /^runs out /);
  assert.match(week, /^on pace for 8[56]%$/);
  await expect(texts(page, "tbody th"), ["api", "firmware", "billing", "website", "docs", "other projects"]);
  assert.deepEqual(await texts(page, "#accounts thead th")(), ["Project", "Week", "Today", "Tokens"]);
  assert.deepEqual(await texts(page, ".apps li")(), ["Claude Code71%", "Chats21%", "Cowork8%"]);
  await expectText(page, "#accounts .pairs", /Max 5x.*\$12\.40 of \$50\.00/s);

  const [plot, now] = [await boxOf(page.locator(".plot")), await boxOf(page.locator(".now"))];
  assert.ok(Math.abs((now.x + now.width / 2 - plot.x) / plot.width - 4.5 / 7) < 0.01);
  assert.ok(Math.abs((now.y + now.height / 2 - plot.y) / plot.height - 0.45) < 0.01);
  await page.locator(".plot").hover({ position: { x: plot.width - 5, y: 50 } });
  await expectText(page, ".reading", /^\w{3} \d\d:\d\d · 55%$/);
});

scenario(
  "a viewer in another zone than the daemon's reads every time in their own",
  async ({ home, open }) => {
    await restartInUtc(home);
    // Two in the morning there is the evening before here.
    const read = Math.floor(Date.now() / DAY - 2) * DAY + 2 * HOUR;
    const reset = read + 5 * DAY;
    work(home, "api", 100);
    cache(home, { seven_day: limit(30, reset) }, { fetchedAtMs: read });
    const page = await open("#usage");
    const format = { weekday: "short", hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
    const local = new Intl.DateTimeFormat("en", { ...format, timeZone: LOS_ANGELES.timezoneId }).format;
    await expect(async () => (await texts(page, ".limits .note")())[0]?.split(",")[0], `resets ${local(reset)}`);
    const since = `Since ${local(Math.floor(Date.now() / DAY) * DAY)}`;
    await expect(texts(page, "#accounts thead th"), ["Project", "Week", since, "Tokens"]);

    const { width } = await boxOf(page.locator(".plot"));
    await page.locator(".plot").hover({ position: { x: (width * 2) / 7, y: 50 } });
    await expect(texts(page, ".reading"), [`${local(read)} · 30%`]);
    const column = await across(page, page.locator(".day", { hasText: local(read).slice(0, 3) }).first());
    assert.ok(Math.abs(column - (await across(page, page.locator(".reading")))) < 0.5 / 7);
  },
  { context: LOS_ANGELES },
);

scenario(
  "the day on which the clocks go back is an hour wider, and later times follow them",
  async ({ home, open, context }) => {
    await restartInUtc(home);
    const reset = Date.now() + 6.5 * DAY;
    cache(home, { seven_day: limit(5, reset) });
    // The page is moved to the week from Thursday 29 October 2026, 00:00 there.
    const shift = Date.parse("2026-11-05T07:00:00Z") - reset;
    await context.clock.setFixedTime(Date.now() + shift);
    await context.addInitScript((shift) => {
      const parse = JSON.parse;
      const move = (key, value) => (["at", "start", "end", "now"].includes(key) && value ? value + shift : value);
      JSON.parse = (text) => parse(text, move);
    }, shift);
    const page = await open("#usage");
    await expect(texts(page, ".day"), ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"]);
    const midnights = [...(await page.getAttribute(".rules", "d")).matchAll(/M([\d.]+) 0V/g)];
    assert.deepEqual(
      midnights.map(([, x]) => Math.round(x * 1.68)),
      [24, 48, 72, 97, 121, 145],
    );
    await expectText(page, ".limits .note", /^resets Wed 23:00, in 6 d/);
  },
  { context: LOS_ANGELES },
);

scenario("one reading has a chart, which says when the week runs out, as the header does", async ({ home, open }) => {
  cache(home, { five_hour: limit(99.6, Date.now() + HOUR), seven_day: limit(45, Date.now() + 6.5 * DAY) });
  const page = await open("#usage");
  await expect(texts(page, ".figure b"), ["99%", "45%"]);
  // The forecast moves on each minute, which may fall between two of these readings.
  await until(async () => {
    const ends = await texts(page, ".limits .outlook")();
    assert.match(ends[1], /^runs out (\w{3} )?\d\d:\d\d$/);
    const others = [await texts(page, ".meter .news")(), await page.innerText(".projection")];
    return isDeepStrictEqual(others, [ends, ends[1]]) && home.andon("usage").includes(ends[1]);
  });
  assert.equal(await page.innerText(".chart .note"), "No earlier readings: this is the average.");
});

scenario(
  "a tap shows a reading, which outlasts an update, until a tap elsewhere",
  async ({ home, open }) => {
    weekOfUsage(home);
    const page = await open("#usage");
    await page.locator("tbody th").first().waitFor();
    await page.locator(".plot").tap({ position: { x: 100, y: 50 } });
    await expectText(page, ".reading", /^\w{3} \d\d:\d\d · \d+%$/);
    const reading = await page.innerText(".reading");
    const five_hour = { used_percentage: 73, resets_at: Date.now() / 1000 + 130 * 60 };
    await home.post("statusline", { session_id: "api-id", rate_limits: { five_hour } });
    await expect(async () => (await texts(page, ".figure b")())[0], "73%");
    assert.deepEqual([await page.isVisible(".reading"), await page.innerText(".reading")], [true, reading]);
    await page.locator(".legend").tap();
    await page.waitForSelector(".reading", { state: "hidden" });
  },
  { context: PHONE },
);

scenario("two accounts are named, and keep their places whichever is read last", async ({ home, open }) => {
  const [page, reset] = [await open(), Date.now() + HOUR];
  cache(home, { five_hour: limit(20, reset) }, { directory: "work/.claude" });
  home.configure('claude_dirs = ["~/work/.claude"]');
  await expect(texts(page, ".meter b"), ["20%"]);
  cache(home, { five_hour: limit(10, reset) });
  await expect(texts(page, ".meter b"), ["10%", "20%"]);
  cache(home, { five_hour: limit(21, reset) }, { directory: "work/.claude" });
  await expect(texts(page, ".figure b"), ["10%", "21%"]);
  const names = [home.root.split("/").at(-1), "work"].map((folder) => `Claude Code (${folder}/.claude)`);
  assert.deepEqual([await texts(page, ".owner")(), await texts(page, ".account h2")()], [names, names]);
});

scenario("after a reset the cards stay, and say so", async ({ home, open }) => {
  const fetchedAtMs = Date.now() - 2 * DAY;
  const limits = { five_hour: limit(90, fetchedAtMs + HOUR), seven_day: limit(90, fetchedAtMs + DAY) };
  cache(home, limits, { fetchedAtMs });
  const page = await open("#usage");
  await expect(texts(page, ".figure"), ["0%reset 47 h ago", "0%reset 24 h ago"]);
  assert.equal(await page.isVisible("#no-usage"), false);
});

scenario(
  "with an API key the page has tokens by project, follows the prices, and keeps long names apart",
  async ({ home, open }) => {
    const names = ["checkout", "search"].map((end) => `customer-portal-frontend-monorepo-${end}`);
    work(home, names[0], 3000);
    work(home, names[1], 1000, "claude-sonnet-4-6");
    const page = await open("#usage");
    await expect(texts(page, "tbody td:nth-child(n + 3)"), ["75%", "3.0k", "25%", "1.0k"]);
    assert.equal(await page.isVisible("#no-usage"), false);
    const drawn = () =>
      page.$$eval("tbody th span", (all) => all.map((name) => name.dataset.short?.split(/[-…]/).at(-1)));
    await expect(drawn, ["checkout", "search"]);
    home.configure('[prices."sonnet-4-6"]\ninput = 27\n');
    await expect(texts(page, "tbody td:nth-child(n + 3)"), ["75%", "1.0k", "25%", "3.0k"]);
  },
  { context: PHONE },
);
