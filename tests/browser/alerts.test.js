// When the user is called, as a screen reader is told it.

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
