// Many sessions, and long names.

import assert from "node:assert/strict";
import { Home } from "./home.js";
import { expect, focused, labels, press, scenario, texts } from "./scenario.js";

const PHONE = { width: 360, height: 1400 };

/** The names as they are drawn, which may be shortened. */
const drawn = (page, selector) => () =>
  page.$$eval(selector, (all) =>
    all.map((part) => (part.querySelector("[data-short]") ?? part).dataset.short ?? part.textContent),
  );

scenario("a filter finds one of 300 sessions by its name, task, agent or host", async ({ home, open, t }) => {
  const devbox = new Home();
  t.after(() => devbox.remove());
  await (await devbox.start()).work("far");
  const remote = Home.remote("devbox", devbox);
  devbox.write("link", `${devbox.read("link")} | sed -u 's/"agent":"claude"/"agent":"codex"/g'`);
  home.configure(remote);
  // One at a time, since the daemon keeps only 256 connections.
  for (let number = 0; number < 298; number++) await home.work(`service-${number}`);
  await home.work("Énigme");
  home.client("Énigme", "Rotate the (old) keys", "busy");
  const page = await open("#usage");
  await expect(() => page.locator(".tile").count(), 300);
  for (const [typed, found] of [
    ["/énig", ["Énigme"]],
    ["/KEYS (old", ["Énigme"]],
    ["/codex", ["far"]],
    ["/devbox", ["far"]],
    ["/service-297", ["service-297"]],
  ]) {
    await page.keyboard.type(typed);
    await expect(labels(page), found);
    await expect(texts(page, "#found"), ["1 of 300"]);
    await press(page, "Enter");
    await expect(focused(page), found[0]);
  }

  await page.keyboard.type("/sums");
  await page.getByText("No session matches").waitFor();
  await home.ask("checksums");
  await expect(labels(page), ["checksums"]);
  await press(page, "Enter", "Enter", "Escape");
  assert.equal(await page.inputValue("#filter input"), "sums");
  await press(page, "Escape");
  await expect(() => page.locator(".tile").count(), 301);
  await expect(focused(page), "checksums");
});

scenario(
  "long names keep what tells them apart, and the inspector has them whole",
  async ({ home, open }) => {
    const repository = "customer-portal-frontend-monorepo";
    const branches = ["checkout-redesign-phase-two", "payments-redesign-phase-two"];
    for (const twin of "abc") await home.hook(twin, "UserPromptSubmit", { cwd: `/src/${repository}` });
    for (const branch of branches) await home.work(`${repository}-${branch}`);
    const page = await open();
    for (const others of [0, 12]) {
      for (let number = 0; number < others; number++) await home.finish(`p${number}`);
      await expect(() => page.locator(".tile").count(), 5 + others);
      const working = "[data-section=in_progress] .tile";
      const telling = async () =>
        (await drawn(page, `${working} .name`)()).map((name) => /….*(check|paym)/.exec(name)?.[1]);
      await expect(async () => (await telling()).slice(3), ["check", "paym"]);
      await expect(texts(page, `${working} .twin:visible`), [" #1", " #2", " #3"]);
    }
    await page.getByTitle(`${repository}-${branches[1]}`).click();
    await expect(drawn(page, "#inspector .label"), [`${repository}-${branches[1]}`]);
    const name = await page.locator("#inspector .label").boundingBox();
    assert.ok(name.x + name.width < PHONE.width && name.height > 40);
  },
  { context: { viewport: PHONE } },
);

scenario("a small tile keeps a context that is nearly full", async ({ home, open }) => {
  for (let number = 0; number < 13; number++) await home.work(`p${number}`);
  for (const [number, used_percentage] of [80, 91].entries()) {
    await home.post("statusline", { session_id: `p${number}-id`, context_window: { used_percentage } });
  }
  await expect(texts(await open(), ".tile .context:visible"), ["91% context"]);
});

scenario(
  "however many need you, up to a dozen, the working sessions stay in sight",
  async ({ home, open }) => {
    for (const project of "abcd") await home.work(project);
    const page = await open();
    for (let count = 1; count <= 12; count++) {
      await home.ask(`asking-${count}`, "cargo publish --package client ".repeat(8));
      await expect(texts(page, "[data-section=needs_you] .count"), [String(count)]);
      // A tile has its true height only once it has been drawn.
      await page.screenshot();
      const { y, height } = await page.locator("section[data-section=in_progress]").boundingBox();
      assert.ok(y + height <= 1000, `with ${count}, they end at ${y + height}`);
    }
  },
  { context: { viewport: { width: 1500, height: 1000 } } },
);

scenario("the icon counts the sessions that have no dot", async ({ home, open }) => {
  for (let number = 0; number < 16; number++) await home.work(`p${number}`);
  const page = await open("#icon");
  const dots = async () => [await page.locator("#dots i").count(), ...(await texts(page, "#more-dots:visible")())];
  await expect(dots, [16]);
  await home.work("one-more");
  await expect(dots, [14, "+3"]);
});

scenario(
  "of a thousand sessions the newest have tiles, the rest are shown on request, and a change touches one tile",
  async ({ home, open, context }) => {
    for (let hundred = 0; hundred < 10; hundred++) {
      await Promise.all(Array.from({ length: 100 }, (_, number) => home.work(`project-${hundred}-${number}`)));
    }
    await home.work("newest");
    // Time itself touches the clocks and the work rings.
    await context.clock.setFixedTime(Date.now());
    const page = await open();
    await expect(() => page.locator(".tile").count(), 60);
    assert.equal((await labels(page)()).at(-1), "newest");
    await home.ask("project-9-99");
    await expect(texts(page, "section[data-section=needs_you] .label"), ["project-9-99"]);
    await home.hook("project-9-99", "SessionEnd");
    await page.getByText("Show 940 more").click();
    await expect(() => page.locator(".tile").count(), 1000);
    assert.equal(await focused(page)(), (await labels(page)())[1]);
    await page.evaluate(() => {
      window.touched = new Set();
      const note = ({ target, addedNodes, removedNodes }) => {
        for (const node of [target, ...addedNodes, ...removedNodes]) {
          window.touched.add(node.closest?.(".tile")?.dataset.key);
        }
      };
      const everything = { subtree: true, childList: true, attributes: true };
      new MutationObserver((records) => records.forEach(note)).observe(document.body, everything);
    });
    await home.ask("project-3-7");
    await expect(() => page.title(), "project-3-7 needs you · andon");
    await home.finish("project-3-7");
    await page.waitForSelector("section[data-section=done] .tile", { state: "attached" });
    assert.deepEqual(await page.evaluate(() => [...window.touched].filter(Boolean)), ["project-3-7-id"]);
  },
);
