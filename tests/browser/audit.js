// Checks a page's accessibility, and its fit on a phone.

import assert from "node:assert/strict";
import axe from "axe-core";

/** Fails, naming `what`, unless the page passes in light at a desk's width and in dark at a phone's. */
export async function audit(page, what) {
  await page.evaluate(axe.source);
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
}
