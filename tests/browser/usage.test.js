// The usage page.

import assert from "node:assert/strict";
import { expect, scenario, texts } from "./scenario.js";
import { weekOfUsage } from "./scenes.js";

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
