// What the page says of its daemon, its config and other machines.

import assert from "node:assert/strict";
import { Home } from "./home.js";
import { animations, expect, labels, scenario, texts } from "./scenario.js";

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

scenario("more tabs than a browser has connections all stay live", async ({ home, open }) => {
  const pages = [];
  for (let count = 0; count < 7; count++) pages.push(await open());
  await pages.shift().close();
  await home.work("api");
  for (const page of pages) await expect(labels(page), ["api"]);
});
