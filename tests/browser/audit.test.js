// Accessibility, and the fit on a phone.

import { audit } from "./audit.js";
import { JOB } from "./home.js";
import { expect, scenario } from "./scenario.js";
import { moreSessions, sixSessions, weekOfUsage } from "./scenes.js";

scenario("every page passes an accessibility audit and fits a phone, light and dark", async ({ home, open }) => {
  const page = await open();
  await audit(page, "no sessions");
  weekOfUsage(home);
  await sixSessions(home);
  await moreSessions(home, 3);
  await home.ask("W".repeat(200), "W".repeat(200));
  await home.ask("later");
  await home.post("snooze?key=later-id");
  home.command("triage", "UserPromptSubmit", { prompt: "Label the issues" }, JOB);
  await page.waitForSelector("#meters");
  await expect(() => page.locator(".tile").count(), 12);
  await audit(page, "sessions");
  await page.keyboard.type("/nothing");
  await audit(page, "no match");
  await page.keyboard.press("Escape");
  await page.click("[data-key=api-id] .label");
  await page.click("#hooks summary");
  await audit(page, "the inspector");
  await home.hook("api", "SessionEnd");
  await page.getByText("This session has ended").waitFor();
  await audit(page, "a session that has ended");
  for (const key of "ui") {
    await page.keyboard.press(key);
    await audit(page, key);
  }
});
