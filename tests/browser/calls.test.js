// Sound and notifications, across tabs and reloads.

import { expect, expectCalls, expectText, FOCUS_COMMAND, scenario } from "./scenario.js";

const ALLOWED = { context: { permissions: ["notifications"] }, config: FOCUS_COMMAND };
const [WAIT, FINISHED] = [
  [880, 1175],
  [523, 784],
];

/** Puts the tabs in the background, and notes what they play and show. */
function spy() {
  const { Notification, OscillatorNode } = window;
  Object.assign(window, { notes: [], notified: [], isInFront: false });
  document.hasFocus = () => window.isInFront;
  window.OscillatorNode = new Proxy(OscillatorNode, {
    construct: (Real, [audio, options]) => (window.notes.push(options.frequency), new Real(audio, options)),
  });
  window.Notification = class extends Notification {
    constructor(title, options) {
      super(title, options);
      window.notified.push(this);
    }
    close() {
      this.isClosed = true;
      super.close();
    }
  };
}

const gather = (pages, look) => async () => (await Promise.all(pages.map((page) => page.evaluate(look)))).flat();
const notes = (...pages) => gather(pages, () => window.notes);
const notified = (...pages) => {
  const all = gather(pages, () => window.notified.map(({ title, isClosed }) => title + (isClosed ? " (gone)" : "")));
  return async () => (await all()).sort();
};

async function turnOn(page, button) {
  await page.click(button);
  await page.waitForSelector(`${button}[aria-pressed=true]`);
  await page.evaluate(() => window.notes.splice(0));
}

scenario(
  "two tabs make one sound and one notification for a wait that lasts, and it goes when answered",
  async ({ home, open, context }) => {
    await context.addInitScript(spy);
    await home.ask("earlier");
    const pages = [await open(), await open()];
    await turnOn(pages[0], "#sound");
    await turnOn(pages[1], "#notify");

    await home.finish("short-turn");
    await home.ask("settled");
    await home.finish("settled");
    const projects = [..."abcdefghijklmnopqrst"];
    await Promise.all(projects.map((project) => home.ask(project)));
    const titles = projects.map((project) => `${project} needs permission`);
    await expect(notified(...pages), titles);
    await expect(notes(...pages), WAIT);
    for (const project of projects) await home.finish(project);
    await expect(
      notified(...pages),
      titles.map((title) => `${title} (gone)`),
    );
  },
  ALLOWED,
);

scenario(
  "no tab notifies while one has the focus",
  async ({ home, open, context }) => {
    await context.addInitScript(spy);
    const pages = [await open(), await open()];
    await turnOn(pages[0], "#notify");
    const bring = (page, isInFront) =>
      page.evaluate((isInFront) => {
        window.isInFront = isInFront;
        dispatchEvent(new Event(isInFront ? "focus" : "blur"));
      }, isInFront);
    for (const [number, inFront] of pages.entries()) {
      await bring(inFront, true);
      await home.ask(`p${number}`);
      for (const page of pages) await page.locator("[role=log] p").nth(number).waitFor();
      await pages[0].waitForTimeout(300);
      await bring(inFront, false);
    }
    await home.ask("unwatched");
    await expect(notified(...pages), ["unwatched needs permission"]);
  },
  ALLOWED,
);

scenario(
  "after a reload, a standing notification still leads to its session, and still goes when answered",
  async ({ home, open, context }) => {
    await context.addInitScript(spy);
    const page = await open();
    await turnOn(page, "#notify");
    for (const project of ["api", "dismissed", "web"]) await home.ask(project);
    const send = (title, name) =>
      page.evaluate(
        ([title, name]) => window.notified.find((one) => one.title.startsWith(title)).dispatchEvent(new Event(name)),
        [title, name],
      );
    await expect(async () => (await notified(page)()).length, 3);
    await send("dismissed", "close");
    await page.reload();
    await expect(notified(page), ["api needs permission", "web needs permission"]);
    await send("api", "click");
    await expect(() => home.read("visited"), "api-id\n");
    await home.finish("web");
    await expect(notified(page), ["api needs permission (gone)", "web needs permission (gone)"]);
    await expectCalls(home, page, []);
  },
  ALLOWED,
);

scenario(
  "the bell says when the browser has come to block notifications",
  async ({ open, context }) => {
    const page = await open();
    await page.click("#notify");
    await page.getByRole("button", { name: "Notifications", pressed: true }).waitFor();
    await context.clearPermissions();
    await context.grantPermissions([]);
    await page.getByRole("button", { name: "Notifications are blocked", pressed: false }).click();
    await expectText(page, "#toast", /blocked.*settings/);
    await context.grantPermissions(["notifications"]);
    await page.getByRole("button", { name: "Notifications", exact: true }).waitFor();
  },
  ALLOWED,
);

scenario(
  "a wait's tune is heard though a turn has just finished",
  async ({ home, open, context }) => {
    await context.addInitScript(spy);
    const page = await open();
    await turnOn(page, "#sound");
    await home.finish("docs");
    await page.waitForTimeout(300);
    await home.ask("api");
    await expect(notes(page), [...FINISHED, ...WAIT]);
  },
  { config: `long_turn = "0s"` },
);
