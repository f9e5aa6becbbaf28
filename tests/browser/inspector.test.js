// The panel that shows one session in full.

import assert from "node:assert/strict";
import { expect, expectText, focused, hasColour, press, scenario, texts } from "./scenario.js";

scenario("the inspector follows its session", async ({ home, open }) => {
  await home.work("api");
  const page = await open();
  await page.click(".tile .detail");
  await home.ask("api", "rm -r build");
  await expect(texts(page, "#events .number"), ["#2", "#1"]);
  assert.ok(await page.isHidden("#fields"));
  await page.click("#hooks summary");
  await expectText(page, "#fields", /tool_input\.command\s+rm -r build/);
  await expectText(page, "#facts", /Project\s+\/home\/me\/src\/api/);
});

scenario("the inspector says when its session has ended, and the keyboard keeps its place", async ({ home, open }) => {
  for (const project of "abcde") await home.ask(project);
  const page = await open();
  const end = async (project) => {
    await home.hook(project, "SessionEnd");
    await page.waitForSelector(`.tile[data-key=${project}-id]`, { state: "detached" });
  };
  await press(page, "j", "j", "Enter");
  await end("b");
  await expect(texts(page, "#inspector :is(.notice, .label, .go):visible"), ["This session has ended.", "b"]);
  assert.ok(!(await hasColour(page, "#inspector .heading")));
  await press(page, "j");
  await expect(texts(page, "#inspector :is(.notice, .label):visible"), ["c"]);
  await end("c");
  await press(page, "Escape");
  await expect(focused(page), "d");
  await end("d");
  await expect(focused(page), "e");
  await end("e");
  await expect(focused(page), "a");
});

scenario("the inspector closes on a click beside it, but not on a drag or a double click", async ({ home, open }) => {
  await home.ask("api");
  const page = await open();
  await page.dblclick(".tile .lamp");
  const { x, y } = await page.locator("#inspector .detail").boundingBox();
  const drag = async (from, to) => {
    await page.mouse.move(from, y + 10);
    await page.mouse.down();
    await page.mouse.move(to, y + 10, { steps: 4 });
    await page.mouse.up();
  };
  await drag(x + 200, x - 200);
  assert.match(await page.evaluate(() => String(getSelection())), /cargo/);
  await drag(x - 200, x + 200);
  assert.ok(await page.isVisible("#inspector"));
  await page.mouse.click(x - 200, y);
  await page.waitForSelector("#inspector", { state: "hidden" });
});

scenario("Back closes a dialog, and leaves the page once none is open", async ({ home, open }) => {
  await home.ask("api");
  const page = await open("#usage");
  const shown = () => page.$$eval(".page:visible, dialog:visible", (all) => all.map(({ id }) => id));
  const back = () => page.evaluate(() => history.back());
  await page.click("nav [data-page=sessions]");
  for (const [opener, dialog] of [
    [".tile .label", "inspector"],
    ["#show-help", "help"],
  ]) {
    await page.click(opener);
    await expect(shown, ["sessions", dialog]);
    await back();
    await expect(shown, ["sessions"]);
  }
  await page.click(".tile .label");
  await press(page, "Escape");
  await back();
  await expect(shown, ["usage"]);
});

scenario("a tile names its task, and the inspector has the prompt and the whole command", async ({ home, open }) => {
  const command = `echo ${"a ".repeat(300)}\nrm -r build`;
  await home.hook("api", "UserPromptSubmit", { prompt: "Tidy up,\nthen release" });
  await home.ask("api", command);
  home.client("api", "Release 2.4", "waiting", "permission prompt");
  const page = await open();
  await expect(texts(page, ".tile .task"), ["Release 2.4"]);
  assert.ok(await page.isHidden(".tile .agent"));
  await page.click(".tile .detail");
  await expectText(page, "#prompt", /^Tidy up,\nthen release$/);
  await expectText(page, "#inspector .detail", new RegExp(`${command}$`));
});
