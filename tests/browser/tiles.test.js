// The tiles of the sessions page.

import assert from "node:assert/strict";
import { Home, JOB, until } from "./home.js";
import { expect, expectCalls, labels, scenario, tabIcon, texts } from "./scenario.js";

scenario("a session is followed from start to end, in its tile and the tab", async ({ home, open }) => {
  const page = await open();
  await page.getByText("Nothing is running").waitFor();
  await home.work("api");
  await expect(texts(page, "[data-section=in_progress] .tile .detail"), ["Bash: cargo test"]);
  assert.equal(await page.title(), "api is working · andon");
  assert.match(await tabIcon(page), /class="gear"/);
  assert.ok(await page.getByText("Nothing is running").isHidden());

  await home.ask("api");
  await expect(texts(page, "section[data-section=needs_you] .state"), ["permission"]);
  assert.equal(await page.title(), "api needs you · andon");
  assert.match(await tabIcon(page), /#d22323/);
  const clock = await page.textContent(".tile .clock");
  await until(async () => (await page.textContent(".tile .clock")) !== clock);

  await home.hook("api", "SessionEnd");
  await expect(labels(page), []);
  assert.equal(await page.title(), "No sessions · andon");
});

scenario("a session with no result to show is idle, and has no tick", async ({ home, open }) => {
  await home.hook("fresh", "SessionStart", { source: "startup" });
  await home.finish("api");
  const page = await open();
  const shapes = (project) => page.$$eval(`[data-key=${project}-id] svg *`, (all) => all.map((one) => one.tagName));
  await expect(texts(page, "section:visible :is(h2, .label)"), ["Done 1", "api", "Idle 1", "fresh"]);
  assert.deepEqual(await shapes("fresh"), ["circle"]);
  assert.ok((await shapes("api")).includes("path"));
  await page.keyboard.press("m");
  await expect(texts(page, "section:visible h2"), ["Idle 2"]);
});

scenario("tiles keep the daemon's order through any run of changes", async ({ home, open }) => {
  const page = await open();
  let seed = 47831;
  const pick = (choices) => choices[(seed = (seed * 48271) % 2147483647) % choices.length];
  const changes = [home.work, home.ask, home.finish, (project) => home.hook(project, "SessionEnd")];
  for (let round = 0; round < 25; round++) {
    for (let step = 0; step <= round % 6; step++) await pick(changes).call(home, pick([..."abcdefghij"]));
    const listed = JSON.parse(home.andon("list", "--format", "json"));
    const wanted = listed.flatMap((session) => [session.label, session.state_label]);
    await expect(texts(page, ".tile :is(.label, .state)"), wanted);
  }
});

scenario(
  "a finished session's clock wakes the page once a minute, and a wait's every second",
  async ({ home, open }) => {
    await home.finish("api");
    const page = await open();
    await page.evaluate(() => {
      const { setTimeout } = window;
      window.setTimeout = (action, delay) => ((window.lastDelay = delay), setTimeout(action, delay));
      document.dispatchEvent(new Event("visibilitychange"));
    });
    await until(() => page.evaluate(() => window.lastDelay > 1000));
    await home.work("api");
    await until(async () => /^[1-9]\d?s$/.test(await page.textContent(".tile .clock")));
  },
);

scenario("text from a session stays text", async ({ home, open }) => {
  const markup = `<img src=x onerror="document.title='run'"><b>`;
  const page = await open();
  const event = { session_id: `"]'&key=#${markup}`, cwd: `/src/${markup}`, tool_name: markup, [markup]: markup };
  await home.hook("", "PermissionRequest", { ...event, tool_input: { command: markup } });
  await page.click(".tile .detail");
  await expect(texts(page, "#inspector .detail"), [`${markup}: ${markup}`]);
  assert.equal(await page.title(), `${markup} needs you · andon`);
  assert.equal(await page.locator("img").count(), 0);
  await page.click("#inspector .go");
  await page.getByText(`${markup} is not in tmux or a window`).waitFor();
});

scenario(
  "jobs come last, shrink no tile and call nobody",
  async ({ home, open }) => {
    await home.hook("api", "SessionStart", { source: "startup" });
    const page = await open();
    for (const job of "abcd") home.command(job, "UserPromptSubmit", { prompt: "Label the issues" }, JOB);
    home.command("d", "Stop", {}, JOB);
    await expect(texts(page, "section[data-section=jobs] .state"), ["working", "working", "working", "idle"]);
    assert.equal((await labels(page)())[0], "api");
    assert.equal(await page.getAttribute("section[data-section=idle]", "data-size"), "large");
    await expectCalls(home, page, []);
  },
  { config: `long_turn = "0s"` },
);

scenario("sessions name their agents only while there are several", async ({ home, open, t }) => {
  const devbox = new Home();
  t.after(() => devbox.remove());
  await (await devbox.start()).work("web");
  await home.ask("api");
  const remote = Home.remote("devbox", devbox);
  // That machine runs an agent which only a later release knows.
  devbox.write("link", `${devbox.read("link")} | sed -u 's/"agent":"claude"/"agent":"later"/g'`);
  home.configure(remote);
  const page = await open();
  await expect(texts(page, ".tile .agent:visible"), ["claude", "later"]);
  await home.hook("api", "SessionEnd");
  await expect(texts(page, ".tile .agent:visible"), []);
});

scenario("a working session's ring grows, and goes when it stops", async ({ home, open }) => {
  await home.work("api");
  const page = await open();
  const ring = () => page.$eval(".tile .lamp", (lamp) => getComputedStyle(lamp, "::before").backgroundImage);
  await until(async () => /^conic-gradient.*rgb\(255, 200, 0\) [1-9]/.test(await ring()));
  await home.ask("api");
  await expect(ring, "none");
});
