// The dashboard in a real browser, against a real daemon.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import axe from "axe-core";
import { Home, JOB, launch, PATIENCE, until } from "./home.js";
import { moreSessions, sixSessions, weekOfUsage } from "./scenes.js";

const FOCUS_COMMAND = `focus_command = 'echo "$MONITOR_SESSION_ID" >> "$HOME/visited"'`;

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

/** Runs `steps` with a new daemon and browser profile. Any script error, or request to elsewhere, fails the test. */
function scenario(name, steps, options = {}) {
  test(name, async (t) => {
    const home = new Home();
    t.after(() => home.remove());
    home.configure(options.config ?? "");
    await home.start();
    const context = await browser.newContext({ reducedMotion: "reduce", ...options.context });
    context.setDefaultTimeout(PATIENCE);
    const faults = [];
    context.on("weberror", (fault) => faults.push(fault.error()));
    context.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
    context.on("request", (request) => request.url().startsWith(home.address) || faults.push(request.url()));
    const open = async (hash = "") => {
      const page = await context.newPage();
      await page.goto(home.address + hash);
      await page.waitForSelector("[data-link=live]");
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
async function expect(look, wanted) {
  await until(async () => JSON.stringify(await look()) === JSON.stringify(wanted)).catch(() => {});
  assert.deepEqual(await look(), wanted);
}

const texts = (page, selector) => () => page.locator(selector).allTextContents();
const labels = (page) => texts(page, ".tile .label");
const focused = (page) => () => page.evaluate(() => document.activeElement.textContent);
const tabIcon = async (page) => decodeURIComponent(await page.getAttribute("link[rel=icon]", "href"));
const animations = (page) => () => page.evaluate(() => document.getAnimations().map((one) => one.animationName));

scenario("a session is followed from start to end, in its tile and the tab", async ({ home, open }) => {
  const page = await open();
  assert.ok(await page.getByText("Nothing is running").isVisible());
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
  assert.equal(await page.textContent("#inspector .detail"), `${markup}: ${markup}`);
  assert.equal(await page.title(), `${markup} needs you · andon`);
  assert.equal(await page.locator("img").count(), 0);
  await page.click("#inspector .go");
  await page.getByText(`${markup} is not in tmux or WezTerm`).waitFor();
});

scenario("the inspector follows its session, and closes when that ends", async ({ home, open }) => {
  await home.work("api");
  const page = await open();
  await page.click(".tile .detail");
  await home.ask("api", "rm -r build");
  await expect(texts(page, "#events .number"), ["#2", "#1"]);
  assert.ok(await page.isHidden("#fields"));
  await page.click("#hooks summary");
  assert.match(await page.innerText("#fields"), /tool_input\.command\s+rm -r build/);
  assert.match(await page.innerText("#facts"), /Project\s+\/home\/me\/src\/api/);
  await home.hook("api", "SessionEnd");
  await page.waitForSelector("#inspector", { state: "hidden" });
});

scenario(
  "the keyboard reaches everything, and the focus follows a tile that moves",
  async ({ home, open }) => {
    for (const project of "abcd") await home.finish(project);
    const page = await open();
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press("j", "j", "k", "ArrowDown");
    await expect(focused(page), "d");
    await home.ask("d");
    await expect(labels(page), ["d", "a", "b", "c"]);
    await expect(focused(page), "d");
    await press("Enter", "j");
    await expect(texts(page, "#inspector .label"), ["a"]);
    await press("Escape");
    await expect(focused(page), "a");

    await press("g");
    await expect(() => home.read("visited"), "a-id\n");
    await expect(labels(page), ["d", "b", "c", "a"]);
    await press("Shift+N");
    await expect(() => home.read("visited"), "a-id\nd-id\n");

    for (const [key, shown] of [
      ["u", "#no-usage"],
      ["i", "#icon [data-icon=waiting_permission]"],
      ["Escape", "#headline"],
      ["?", "#help"],
    ]) {
      await press(key);
      await page.waitForSelector(shown);
    }
  },
  { config: FOCUS_COMMAND },
);

scenario(
  "the headline follows the queue as sessions are seen, snoozed and woken",
  async ({ home, open }) => {
    await home.work("web");
    for (const project of ["docs", "cli"]) await home.finish(project);
    await home.ask("api");
    const page = await open();
    const headline = texts(page, "#headline");
    await expect(texts(page, "[data-key=api-id] [data-action]:visible"), ["Snooze"]);
    await page.keyboard.press("z");
    await expect(headline, ["docs and 1 more done"]);
    await expect(texts(page, "section[data-section=snoozed] .remark"), ["snoozed for 14m"]);
    assert.equal(await page.getAttribute("body", "data-overall"), "running");

    await page.keyboard.press("m");
    await expect(headline, ["cli is done"]);
    await page.click("[data-key=cli-id] [data-action=seen]");
    await expect(headline, ["web is working"]);
    assert.ok(await page.isHidden("#inspector"));
    assert.equal(home.read("visited"), "");

    await page.click("[data-key=api-id] .label");
    await page.click("#inspector [data-action=wake]");
    await expect(headline, ["api needs you"]);
    await expect(texts(page, "#inspector .remark"), [""]);
    await expect(texts(page, "[role=log] p"), ["api needs permission. Bash: cargo publish"]);
  },
  { config: FOCUS_COMMAND },
);

scenario(
  "jobs come last, shrink no tile and call nobody",
  async ({ home, open }) => {
    await home.hook("api", "SessionStart", { source: "startup" });
    const page = await open();
    for (const job of "abcd") home.command(job, "UserPromptSubmit", { prompt: "Label the issues" }, JOB);
    home.command("d", "Stop", {}, JOB);
    await expect(texts(page, "section[data-section=jobs] .state"), ["working", "working", "working", "idle"]);
    assert.equal((await labels(page)())[0], "api");
    assert.equal(await page.getAttribute("body", "data-crowd"), "few");
    await expectCalls(home, page, []);
  },
  { config: `long_turn = "0s"` },
);

scenario("a tile names its task, and the inspector has the prompt and the whole command", async ({ home, open }) => {
  const command = `echo ${"a ".repeat(300)}\nrm -r build`;
  await home.hook("api", "UserPromptSubmit", { prompt: "Tidy up,\nthen release" });
  await home.ask("api", command);
  home.client("api", "Release 2.4", "waiting", "permission prompt");
  const page = await open();
  await expect(texts(page, ".tile .task"), ["Release 2.4"]);
  assert.ok(await page.isHidden(".tile .agent"));
  await page.click(".tile .detail");
  assert.ok((await page.innerText("#inspector .detail")).endsWith(command));
  assert.equal(await page.innerText("#prompt"), "Tidy up,\nthen release");
});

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

scenario("a loop counts down, and a limit and a death are told", async ({ home, open }) => {
  const page = await open();
  await home.hook("loop", "UserPromptSubmit", { prompt: "/loop check" });
  await home.hook("loop", "Stop", { session_crons: [{ next_fire_at: Date.now() + 299_000, prompt: "check" }] });
  await expect(texts(page, "[data-key=loop-id] .remark"), ["wakes in 4m"]);

  await home.hook("web", "StopFailure", { error: "rate_limit", last_assistant_message: "You've hit your limit" });
  await expect(texts(page, "[role=log] p"), ["web is paused. You've hit your limit"]);

  await home.work("api");
  const client = home.client("api", "Release 2.4", "busy");
  await expect(texts(page, "[data-key=api-id] .task"), ["Release 2.4"]);
  client.kill("SIGKILL");
  await expect(texts(page, "[role=log] p:not(:first-child)"), ["api died. Bash: cargo test"]);
});

scenario("a small tile keeps the end of its name, and a context that is nearly full", async ({ home, open }) => {
  for (let number = 0; number < 13; number++) await home.work(`${"very-".repeat(12)}long-${number}`);
  for (const [number, used_percentage] of [80, 91].entries()) {
    const session_id = `${"very-".repeat(12)}long-${number}-id`;
    await home.post("statusline", { session_id, context_window: { used_percentage } });
  }
  const page = await open();
  await expect(texts(page, ".tile .context:visible"), ["91% context"]);
  const [label, end] = await Promise.all(
    [".label", ".end"].map((part) => page.locator(`.tile ${part}`).first().boundingBox()),
  );
  assert.match(await page.textContent(".tile .end"), /long-0$/);
  assert.ok(end.width > 0 && end.x + end.width <= label.x + label.width + 0.5);
});

scenario(
  "the page says when the daemon has gone, stands still, and recovers",
  async ({ home, open }) => {
    await home.work("api");
    await home.work("docs");
    const page = await open();
    await expect(animations(page), ["turn", "turn"]);
    await home.stop("SIGKILL");
    await page.getByText("The daemon does not answer").waitFor();
    assert.equal(await page.title(), "Not connected · andon");
    await expect(animations(page), []);

    await home.start();
    await home.hook("docs", "SessionEnd");
    await page.waitForSelector("#gone", { state: "hidden" });
    await expect(labels(page), ["api"]);
    assert.equal(await page.title(), "api is working · andon");
    await page.emulateMedia({ reducedMotion: "reduce" });
    await expect(animations(page), []);
  },
  { context: { reducedMotion: "no-preference" } },
);

scenario("a mistake in the config is shown until it is mended", async ({ home, open }) => {
  const page = await open();
  home.configure("notfy = true");
  await page.getByText("unknown key `notfy`").waitFor();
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
    await expect(animations(page), ["turn"]);
    devbox.disconnect();
    await expect(texts(page, "section[data-section=lost] .standing > :not(:empty)"), ["working", "out of reach"]);
    await expect(animations(page), []);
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

/** Calls are made in order, so by the time of a new one any before it have been made too. */
async function expectCalls(home, page, earlier) {
  await home.ask("last", "true");
  await expect(texts(page, "[role=log] p"), [...earlier, "last needs permission. Bash: true"]);
}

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

scenario("a working session's ring grows, and goes when it stops", async ({ home, open }) => {
  await home.work("api");
  const page = await open();
  const ring = () => page.$eval(".tile .lamp", (lamp) => getComputedStyle(lamp, "::before").backgroundImage);
  await until(async () => /^conic-gradient.*rgb\(255, 200, 0\) [1-9]/.test(await ring()));
  await home.ask("api");
  await expect(ring, "none");
});

scenario("more tabs than a browser has connections all stay live", async ({ home, open }) => {
  const pages = [];
  for (let count = 0; count < 7; count++) pages.push(await open());
  await pages.shift().close();
  await home.work("api");
  for (const page of pages) await expect(labels(page), ["api"]);
});

scenario("the usage page shows limits, pace, the chart, projects, apps and the plan", async ({ home, open }) => {
  const page = await open("#usage");
  await page.getByText("No plan usage yet").waitFor();
  weekOfUsage(home);
  await expect(texts(page, ".figure b"), ["72%", "55%", "31%"]);
  const [session, week] = await texts(page, ".outlook")();
  assert.match(session, /^runs out /);
  assert.match(week, /^on pace for 8[56]%$/);
  await expect(texts(page, "tbody th"), ["api", "firmware", "billing", "website", "docs", "other projects"]);
  assert.deepEqual(await texts(page, ".apps li")(), ["Claude Code71%", "Chats21%", "Cowork8%"]);
  assert.match(await page.innerText("#accounts .pairs"), /Max 5x.*\$12\.40 of \$50\.00/s);

  const [plot, now] = [await page.locator(".plot").boundingBox(), await page.locator(".now").boundingBox()];
  assert.ok(Math.abs((now.x + now.width / 2 - plot.x) / plot.width - 4.5 / 7) < 0.01);
  assert.ok(Math.abs((now.y + now.height / 2 - plot.y) / plot.height - 0.45) < 0.01);
  await page.locator(".plot").hover({ position: { x: plot.width - 5, y: 50 } });
  assert.match(await page.innerText(".reading"), /^\w{3} \d\d:\d\d · 55%$/);
});

scenario("every page passes an accessibility audit and fits a phone, light and dark", async ({ home, open }) => {
  const page = await open();
  await page.evaluate(axe.source);
  const audit = async (what) => {
    for (const [colorScheme, width] of [
      ["light", 1280],
      ["dark", 320],
    ]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 1400 });
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
      const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].target} ${nodes[0].failureSummary}`);
      assert.deepEqual(found, [], `${what}, ${colorScheme}`);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, what);
    }
  };
  await audit("no sessions");
  weekOfUsage(home);
  await sixSessions(home);
  await moreSessions(home, 3);
  await home.ask("W".repeat(200), "W".repeat(200));
  await home.ask("later");
  await home.post("snooze?key=later-id");
  home.command("triage", "UserPromptSubmit", { prompt: "Label the issues" }, JOB);
  await page.waitForSelector("#meters");
  await expect(() => page.locator(".tile").count(), 12);
  await audit("sessions");
  await page.click("[data-key=api-id] .label");
  await page.click("#hooks summary");
  await audit("the inspector");
  for (const key of "ui") {
    await page.keyboard.press(key);
    await audit(key);
  }
});

scenario(
  "of a thousand sessions the rest are shown on request, and a change touches one tile",
  async ({ home, open, context }) => {
    for (let hundred = 0; hundred < 10; hundred++) {
      await Promise.all(Array.from({ length: 100 }, (_, number) => home.work(`project-${hundred}-${number}`)));
    }
    // Time itself touches the clocks and the work rings.
    await context.clock.setFixedTime(Date.now());
    const page = await open();
    assert.equal(await page.locator(".tile").count(), 60);
    await home.ask("project-9-99");
    await expect(texts(page, "section[data-section=needs_you] .label"), ["project-9-99"]);
    await home.hook("project-9-99", "SessionEnd");
    await page.getByText("Show 939 more").click();
    assert.equal(await page.locator(".tile").count(), 999);
    assert.equal(await focused(page)(), (await labels(page)())[60]);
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
