// Going to sessions and marking them, by key and by pointer.

import assert from "node:assert/strict";
import { expect, FOCUS_COMMAND, focused, labels, press, scenario, texts } from "./scenario.js";

scenario(
  "the keyboard reaches everything, and the focus follows a tile that moves",
  async ({ home, open }) => {
    for (const project of "abcd") await home.finish(project);
    const page = await open();
    await press(page, "j", "j", "k", "ArrowDown");
    await expect(focused(page), "d");
    await home.ask("d");
    await expect(labels(page), ["d", "a", "b", "c"]);
    await expect(focused(page), "d");
    await press(page, "Enter", "j");
    await expect(texts(page, "#inspector .label"), ["a"]);
    await press(page, "Escape");
    await expect(focused(page), "a");

    await press(page, "g");
    await expect(() => home.read("visited"), "a-id\n");
    await expect(labels(page), ["d", "b", "c", "a"]);
    await press(page, "Shift+N");
    await expect(() => home.read("visited"), "a-id\nd-id\n");

    for (const [key, shown] of [
      ["u", "#no-usage"],
      ["i", "#icon [data-icon=waiting_permission]"],
      ["Escape", "#headline"],
      ["?", "#help"],
    ]) {
      await press(page, key);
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
  "a double click or a held key acts once, though other tiles come under it",
  async ({ home, open }) => {
    for (const project of "abcdef") await home.finish(project);
    const page = await open();
    const unseen = texts(page, ".tile[data-unseen] .label");
    for (const [button, left] of [
      [".go", "bcdef"],
      ["[data-action=seen]", "cdef"],
    ]) {
      await page.locator(`.tile ${button}`).first().click();
      await expect(unseen, [...left]);
      await page.mouse.down({ clickCount: 2 });
      await page.mouse.up({ clickCount: 2 });
    }
    const hold = async (key, left) => {
      await page.keyboard.down(key);
      await expect(unseen, [...left]);
      for (let repeat = 0; repeat < 5; repeat++) await page.keyboard.down(key);
      await page.keyboard.up(key);
    };
    await hold("n", "def");
    await page.focus("[data-key=d-id] .go");
    await hold("Enter", "ef");
    await page.click("[data-key=f-id] .go");
    await expect(unseen, ["e"]);
    assert.equal(home.read("visited"), "a-id\nc-id\nd-id\nf-id\n");
    assert.ok(await page.isHidden("#inspector"));
  },
  { config: FOCUS_COMMAND },
);

scenario(
  "the message of a failed press goes with the next press",
  async ({ home, open, context }) => {
    for (const project of ["bad", "good"]) await home.ask(project);
    const page = await open();
    // The message must not go merely because its time is up.
    await context.clock.pauseAt(Date.now() + 5000);
    await page.click("[data-key=bad-id] .go");
    await page.getByText("focus_command failed").waitFor();
    await page.click("[data-key=good-id] .go");
    await expect(texts(page, "#toast"), [""]);
  },
  { config: `focus_command = 'test "$MONITOR_SESSION_ID" = good-id'` },
);

scenario("a key marks no session that is out of sight", async ({ home, open }) => {
  for (const project of ["api", "web"]) await home.finish(project);
  const page = await open("#usage");
  await press(page, "m", "/", "w");
  await expect(labels(page), ["web"]);
  await page.click("#headline");
  await press(page, "m", "j", "m");
  await expect(texts(page, "section[data-section=idle] .label"), ["web"]);
  await expect(texts(page, "#headline"), ["api is done"]);
});
