// Going to sessions and marking them, by key and by pointer.

import assert from "node:assert/strict";
import { expect, FOCUS_COMMAND, focused, labels, scenario, texts } from "./scenario.js";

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
