// Accessibility, and the fit on a phone.

import assert from "node:assert/strict";
import axe from "axe-core";
import { JOB } from "./home.js";
import { expect, scenario } from "./scenario.js";
import { moreSessions, sixSessions, weekOfUsage } from "./scenes.js";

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
  await page.keyboard.type("/nothing");
  await audit("no match");
  await page.keyboard.press("Escape");
  await page.click("[data-key=api-id] .label");
  await page.click("#hooks summary");
  await audit("the inspector");
  await home.hook("api", "SessionEnd");
  await page.getByText("This session has ended").waitFor();
  await audit("a session that has ended");
  for (const key of "ui") {
    await page.keyboard.press(key);
    await audit(key);
  }
});
