// What the page says of its daemon, its config and other machines.

import assert from "node:assert/strict";
import fs from "node:fs";
import { Home } from "./home.js";
import { expect, FOCUS_COMMAND, hasColour, labels, moving, scenario, texts, turning } from "./scenario.js";

scenario(
  "the page says when the daemon has gone, stands still, and recovers",
  async ({ home, open }) => {
    await home.work("api");
    await home.work("docs");
    const page = await open();
    await expect(turning(page), [true, true]);
    await home.stop("SIGKILL");
    await page.getByText("The daemon does not answer").waitFor();
    assert.equal(await page.title(), "Not connected · andon");
    await expect(turning(page), [false, false]);

    await home.start();
    await home.hook("docs", "SessionEnd");
    await page.waitForSelector("#gone", { state: "hidden" });
    await expect(labels(page), ["api"]);
    assert.equal(await page.title(), "api is working · andon");
    await expect(turning(page), [true]);
    await page.emulateMedia({ reducedMotion: "reduce" });
    await expect(turning(page), [false]);
  },
  { context: { reducedMotion: "no-preference" } },
);

scenario(
  "without the daemon, the inspector is grey, still and marked, also where it covers the banner",
  async ({ home, open }) => {
    await home.work("api");
    await home.ask("web");
    const page = await open();
    await page.click("[data-key=web-id] .label");
    assert.ok(await hasColour(page, "#inspector .heading"));
    await home.stop("SIGKILL");
    await page.getByText("Not live.").waitFor();
    for (const part of [".heading", ".actions"]) assert.ok(!(await hasColour(page, `#inspector ${part}`)));

    await page.keyboard.press("Escape");
    const clock = await page.textContent("[data-key=api-id] .clock");
    await page.waitForTimeout(1100);
    await page.click("[data-key=api-id] .label");
    await page.getByText("Not live.").waitFor();
    assert.equal(await page.textContent("#inspector .clock"), clock);
    assert.deepEqual(await moving(page, "#inspector :is(.gear, .clock, #worked)")(), [false, false, false]);

    await home.start();
    await page.getByText("Not live.").waitFor({ state: "hidden" });
    await expect(moving(page, "#inspector .gear"), [true]);
  },
  { context: { reducedMotion: "no-preference", viewport: { width: 390, height: 844 } } },
);

scenario(
  "a press that a stopped daemon does not answer fails, and is not carried out later",
  async ({ home, open }) => {
    for (const project of ["api", "web"]) await home.finish(project);
    const page = await open();
    home.daemon.kill("SIGSTOP");
    const sent = page.waitForRequest(/\/go/);
    await page.click("[data-key=api-id] .go");
    await page.click("[data-key=web-id] [data-action=seen]");
    await page.waitForSelector("[data-link=gone]");
    await expect(texts(page, "#toast"), ["That failed: the daemon does not answer."]);

    // The browser has hung up by now, but a tunnel would have kept the request waiting.
    const late = fetch((await sent).url(), { method: "POST" });
    home.daemon.kill("SIGCONT");
    assert.match((await (await late).json()).error, /did nothing/);
    await page.waitForSelector("[data-link=live]");
    await expect(texts(page, ".tile .state"), ["done", "done"]);
    await page.click("[data-key=web-id] .go");
    await expect(() => home.read("visited"), "web-id\n");
  },
  { config: FOCUS_COMMAND },
);

scenario(
  "the demo says that it is made up, and later that it has ended",
  async ({ home, open }) => {
    const page = await open();
    const notices = texts(page, ".notice:visible b");
    await expect(notices, ["This is a demo."]);
    await home.stop();
    await expect(notices, ["The demo has ended."]);
    assert.equal(await page.title(), "Ended · andon demo");
  },
  { demo: true },
);

scenario(
  "set-up is suggested only to someone with an agent that needs it",
  async ({ home, open }) => {
    const page = await open();
    const hints = texts(page, "#no-sessions code:visible");
    await expect(hints, ["andon demo --browser"]);
    home.write(".claude/settings.json", "{}");
    await page.reload();
    await expect(hints, ["andon setup", "andon demo --browser"]);
  },
  {
    prepare(home) {
      home.environment.PATH = "";
      fs.mkdirSync(`${home.root}/.local/share/opencode`, { recursive: true });
    },
  },
);

scenario("a mistake in the config is shown until it is mended", async ({ home, open }) => {
  const page = await open();
  home.configure("notfy = true");
  await page.getByText("unknown key `notfy`").waitFor();
  const remote = `[[remotes]]\nname = "devbox"\ncommand = ["sleep", "600"]\n`;
  home.configure(`${remote}\nnotify = true\n`);
  await page.getByText(/config\.toml, line 5: .*`notify` belongs at the top/).waitFor();
  home.configure(`notify = yes\n`);
  await page.getByText("config.toml, line 1").waitFor();
  assert.doesNotMatch(await page.innerText("#problems"), /last-good|belongs at the top/);
  home.configure("");
  await expect(texts(page, "#problems p"), []);
});

scenario(
  "a remote session names its machine, and is grey and still when that is lost",
  async ({ home, open, t }) => {
    const devbox = new Home();
    // Hooks run in order, so the other daemon has stopped before this home goes, and can't start it anew.
    t.after(() => devbox.remove());
    await (await devbox.start()).work("api");
    home.configure(Home.remote("devbox", devbox));
    const page = await open();
    await expect(texts(page, "[data-section=in_progress] .tile .host"), ["devbox"]);
    await expect(turning(page), [true]);
    devbox.disconnect();
    await expect(texts(page, "section[data-section=lost] .standing > :visible"), ["working", "out of reach"]);
    await expect(turning(page), [false]);
    assert.match(await page.getAttribute(".tile .gear", "fill"), /^#([3-9]\w){3}$/);
    assert.equal(await page.title(), "devbox:api is out of reach · andon");
    assert.equal(await page.locator("[data-working]").count(), 0);
    assert.equal(
      JSON.parse(home.andon("status", "--format", "waybar")).tooltip,
      "devbox:api: out of reach  Bash: cargo test",
    );
  },
  { context: { reducedMotion: "no-preference" } },
);

scenario("more tabs than a browser has connections all stay live", async ({ home, open }) => {
  const pages = [];
  for (let count = 0; count < 7; count++) pages.push(await open());
  await pages.shift().close();
  await home.work("api");
  for (const page of pages) await expect(labels(page), ["api"]);
});
