// The panel that shows one session in full.

import assert from "node:assert/strict";
import { expect, scenario, texts } from "./scenario.js";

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
