// Sound, notifications and what a screen reader is told.

import assert from "node:assert/strict";
import { Home, until } from "./home.js";
import { expect, expectCalls, labels, scenario, texts } from "./scenario.js";

scenario("a loop counts down, and a limit and a death are told", async ({ home, open }) => {
  const page = await open();
  await home.hook("loop", "UserPromptSubmit", { prompt: "/loop check" });
  await home.hook("loop", "Stop", { session_crons: [{ next_fire_at: Date.now() + 299_000, prompt: "check" }] });
  await expect(texts(page, "[data-key=loop-id] .remark"), ["wakes in 4m"]);

  await home.hook("web", "StopFailure", { error: "rate_limit", last_assistant_message: "You've hit your limit" });
  await expect(texts(page, "[role=log] p"), ["web hit the plan limit. You've hit your limit"]);

  await home.work("api");
  const client = home.client("api", "Release 2.4", "busy");
  await expect(texts(page, "[data-key=api-id] .task"), ["Release 2.4"]);
  client.kill("SIGKILL");
  await expect(texts(page, "[role=log] p:not(:first-child)"), ["api died mid-turn. Bash: cargo test"]);
});

scenario(
  "sound and notifications call once for a wait that lasts, however many tabs are open",
  async ({ home, open, context }) => {
    await context.addInitScript(() => {
      const { Notification, OscillatorNode } = window;
      Object.assign(window, { notes: [], notified: [] });
      document.hasFocus = () => false;
      window.OscillatorNode = new Proxy(OscillatorNode, {
        construct: (Real, [audio, options]) => (window.notes.push(options.frequency), new Real(audio, options)),
      });
      window.Notification = new Proxy(Notification, {
        construct: (Real, [title, options]) => (window.notified.push([title, options.tag]), new Real(title, options)),
      });
    });
    await home.ask("earlier");
    const pages = [await open(), await open()];
    await pages[0].click("#sound");
    await pages[1].click("#notify");
    await pages[0].waitForSelector("#notify[aria-pressed=true]");
    assert.deepEqual(await pages[0].evaluate(() => window.notes.splice(0)), [880, 1175]);

    await home.finish("short-turn");
    await home.ask("settled");
    await pages[0].waitForSelector("[data-key=settled-id][data-section=needs_you]");
    await home.finish("settled");
    await home.ask("api");
    for (const page of pages) {
      await expect(() => page.evaluate(() => window.notified), [["api needs permission", "api-id"]]);
    }
    await expect(
      async () => (await Promise.all(pages.map((page) => page.evaluate(() => window.notes)))).flat(),
      [880, 1175],
    );
    await expect(texts(pages[0], "[role=log] p"), ["api needs permission. Bash: cargo publish"]);
  },
  { context: { permissions: ["notifications"] } },
);

scenario(
  "the end of a long turn is announced",
  async ({ home, open }) => {
    const page = await open();
    await home.finish("api", "Done.");
    await expect(texts(page, "[role=log] p"), ["api is done. Done."]);
  },
  { config: `long_turn = "0s"` },
);

scenario(
  "an idle session's compaction is not announced as another turn",
  async ({ home, open }) => {
    const page = await open();
    await home.finish("api", "Done.");
    await expect(texts(page, "[role=log] p"), ["api is done. Done."]);
    await home.hook("api", "PreCompact", { trigger: "auto" });
    await until(async () => /compacting[2-9]s/.test(await page.textContent(".tile .standing")));
    await home.hook("api", "PostCompact", { trigger: "manual" });
    await page.waitForSelector(".tile[data-unseen]");
    await expectCalls(home, page, ["api is done. Done."]);
  },
  { config: `long_turn = "0s"` },
);

scenario("a remote's wait is announced once over a restart, and its next one again", async ({ home, open, t }) => {
  const devbox = new Home();
  t.after(() => devbox.remove());
  home.configure(Home.remote("devbox", await devbox.start()));
  const page = await open();
  const calls = ["one", "two"].map((command) => `devbox:api needs permission. Bash: ${command}`);
  await devbox.ask("api", "one");
  await expect(texts(page, "[role=log] p"), calls.slice(0, 1));

  home.configure("");
  await expect(labels(page), []);
  await home.stop();
  home.configure(Home.remote("devbox", devbox));
  await home.start();
  await expect(labels(page), ["api"]);
  await expectCalls(home, page, calls.slice(0, 1));
  await devbox.finish("api");
  await devbox.ask("api", "two");
  await expect(texts(page, "[role=log] p:last-child"), calls.slice(1));
});
