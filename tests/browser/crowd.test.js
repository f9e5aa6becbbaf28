// Many sessions, and long names.

import assert from "node:assert/strict";
import { expect, focused, labels, scenario, texts } from "./scenario.js";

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
