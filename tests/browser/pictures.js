// Redraws the dashboard's pictures in docs/pictures: `npm run pictures`.

import path from "node:path";
import { Home, JOB, launch, REPOSITORY } from "./home.js";
import { sixSessions, weekOfUsage } from "./scenes.js";

/** How many seconds each made-up session is shown to have been in its state. */
const AGES = { api: 42, billing: 14, firmware: 253, website: 132, search: 9, docs: 370, nightly: 65, triage: 21 };

function backdate(ages) {
  const parse = JSON.parse;
  JSON.parse = (text) => {
    const message = parse(text);
    for (const session of message.sessions ?? []) {
      session.state_since -= 1000 * ages[session.name];
      session.account = "/home/me/.claude";
      session.created_at -= 47 * 60_000;
      session.worked_ms += 1000 * (session.working_since ? ages[session.name] : 194);
    }
    return message;
  };
}

/** A zone in which it is now late afternoon, so that the demo's working day has no midnight in it. */
function afternoon() {
  const behind = ((new Date().getUTCHours() - 17 + 36) % 24) - 12;
  return `Etc/GMT${behind < 0 ? "" : "+"}${behind}`;
}

const [home, devbox, demo] = [await new Home().start(), await new Home().start(), new Home()];
const browser = await launch();
try {
  home.configure(Home.remote("devbox", devbox));
  weekOfUsage(home);
  await sixSessions(home, devbox);
  home.client("api", "Release 2.4.0", "waiting", "permission prompt");
  home.client("billing", "Partial refunds", "waiting", "input needed");
  home.client("firmware", "Display flicker", "busy");
  devbox.client("website", "Checkout tests", "busy");
  home.client("search", "Rebuild the index", "busy");
  home.client("docs", "Install guide", "idle");
  await home.hook("nightly", "UserPromptSubmit", { prompt: "/loop check the build" });
  await home.hook("nightly", "PreToolUse", { tool_name: "CronCreate" });
  await home.hook("nightly", "Stop", {
    last_assistant_message: "The build is still green.",
    session_crons: [{ next_fire_at: Date.now() + 290_000, prompt: "check the build" }],
  });
  home.client("nightly", "Watch the build", "idle");
  home.command("triage", "UserPromptSubmit", { prompt: "Label the new issues" }, JOB);
  const looks = { deviceScaleFactor: 1.5, reducedMotion: "reduce", locale: "en-GB" };
  let page = await browser.newPage(looks);
  await page.addInitScript(backdate, AGES);
  await page.goto(home.address);
  await page.waitForSelector(".tile .host:not(:empty)");
  await page.locator(".tile .task:not(:empty)").nth(6).waitFor();
  await page.waitForSelector("tbody tr", { state: "attached" });
  const draw = async (name, colorScheme, height) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width: 1200, height });
    await page.screenshot({ path: path.join(REPOSITORY, `docs/pictures/${name}.png`) });
  };
  await draw("dashboard-light", "light", 820);
  await page.click("[data-key=api-id] .label");
  await draw("dashboard-inspector", "dark", 720);
  await page.keyboard.press("u");
  await draw("dashboard-usage", "dark", 1080);

  await demo.startDemo();
  page = await browser.newPage({ ...looks, timezoneId: afternoon() });
  await page.goto(demo.address);
  await page.locator("#demo").evaluate((banner) => (banner.style.display = "none"));
  await page.locator(".tile[data-key^=search][data-unseen]").waitFor();
  await draw("dashboard", "dark", 806);
  await page.keyboard.press("l");
  await page.getByRole("heading", { name: "Today" }).waitFor();
  await page.keyboard.press("ArrowLeft");
  await page.getByRole("heading", { name: "Yesterday" }).waitFor();
  await draw("dashboard-log", "dark", 1000);
} finally {
  await Promise.all([browser.close(), home.remove(), demo.remove()]);
  // While `home` runs, its link would start this daemon again.
  await devbox.remove();
}
