// Calls the user when a session comes to need them, ends a long turn, meets a limit or dies: by sound, notification and
// screen reader.

/** @import { Session } from "./updates.d.ts" */

import { element, find, set } from "./dom.js";

/** A dialog that a rule or another hook settles at once calls nobody. */
const SETTLING_TIME = 1000;

/** Enough for a screen reader to catch up with. */
const MOST_ANNOUNCEMENTS = 5;

/** As many sessions as a daemon holds. Past it, the one longest unchanged is forgotten. */
const MOST_KNOWN = 10_000;

/** Pairs of notes in hertz. The first two are the Tab5's. */
const TUNES = { needs_you: [880, 1175], error: [660, 440], finished: [523, 784] };

/** @typedef {{ session: Session, timer: number, notification?: Notification }} Call */

/** @typedef {Pick<Session, "state" | "state_since">} Spell */
/** @typedef {Spell & { told: boolean, covered?: boolean }} Known */

/** @type {Map<string, Call>} */
const calls = new Map();
/** What the user last knew of each session, kept after it has gone. @type {Map<string, Known>} */
const known = new Map();
/** @type {AudioContext | undefined} */
let audio;

const buttons = { sound: find("#sound"), notify: find("#notify") };
const isOn = (/** @type {keyof typeof buttons} */ name) => localStorage.getItem(name) === "on";

/**
 * @param {(key: string) => void} go
 * @param {(message: string) => void} complain
 */
export function startAlerts(go, complain) {
  buttons.sound.addEventListener("click", () => {
    turn("sound", !isOn("sound"));
    if (isOn("sound")) play(TUNES.needs_you);
  });
  buttons.notify.addEventListener("click", async () => {
    const wanted = !isOn("notify");
    const allowed = wanted && (await globalThis.Notification?.requestPermission()) === "granted";
    if (wanted && !allowed) complain("The browser blocks notifications from this page. Its site settings allow them.");
    turn("notify", allowed);
  });
  addEventListener("storage", showSettings);
  showSettings();

  /** @param {Session} session */
  const noteDeath = (session) => make({ session: { ...session, state: "error" }, timer: 0 }, go, complain);

  /** @param {string} key @param {Session | undefined} session @param {boolean} isNews */
  const noteChange = (key, session, isNews) => {
    const standing = calls.get(key);
    // The hook that says what a session waits for can come just after the news that it waits.
    if (standing && session?.call && isSame(standing.session, session)) {
      standing.session = session;
      return;
    }
    clearTimeout(standing?.timer);
    standing?.notification?.close();
    calls.delete(key);
    // A remote's sessions drop out with their link or the daemon, and come back with nothing new to tell.
    if (!session || session.lost) return;

    const last = known.get(key);
    if (session.state === "compacting") {
      // The client compacts an idle session by itself. That is no turn, and what shows again afterwards is no news.
      if (last?.state === "waiting_input") last.covered = true;
    } else if (session.call && isNews && !(last?.told && isSame(last, session)) && !isUncovered(last, session)) {
      const timer = setTimeout(() => (remember(call.session, true), make(call, go, complain)), SETTLING_TIME);
      /** @type {Call} */
      const call = { session, timer };
      calls.set(key, call);
    } else remember(session, session.call !== null);
  };
  return { noteChange, noteDeath };
}

/** Another machine's instants shift a little with each new link, and all go back with the clock.
 * @param {Spell} earlier @param {Spell} later */
function isSame(earlier, later) {
  return earlier.state === later.state && later.state_since < earlier.state_since + SETTLING_TIME;
}

/** @param {Known | undefined} last @param {Session} session */
function isUncovered(last, session) {
  return last?.covered && last.state === session.state;
}

/** @param {Session} session @param {boolean} told */
function remember({ key, state, state_since }, told) {
  known.delete(key);
  known.set(key, { state, state_since, told });
  const [oldest] = known.keys();
  if (known.size > MOST_KNOWN) known.delete(oldest);
}

/** @param {keyof typeof buttons} name @param {boolean} on */
function turn(name, on) {
  localStorage.setItem(name, on ? "on" : "off");
  showSettings();
}

function showSettings() {
  set(buttons.sound, { "aria-pressed": String(isOn("sound")) });
  set(buttons.notify, { "aria-pressed": String(isOn("notify")) });
}

/** @param {Call} call @param {(key: string) => void} go @param {(message: string) => void} complain */
function make(call, go, complain) {
  const { session } = call;
  const headline = session.call ?? "";
  const announcements = find("#announcements");
  announcements.append(element("p", "", `${headline}. ${session.detail}`));
  if (announcements.children.length > MOST_ANNOUNCEMENTS) announcements.firstElementChild?.remove();

  if (isOn("sound")) {
    if (!mayPlay()) complain("Sound is on, but the browser plays none until you click this page.");
    else chime(TUNES[session.section === "done" ? "finished" : session.state === "error" ? "error" : "needs_you"]);
  }
  if (isOn("notify") && Notification.permission === "granted" && !document.hasFocus()) {
    // The tag makes one notification of those that several tabs show.
    call.notification = new Notification(headline, { body: session.detail, tag: session.key });
    call.notification.addEventListener("click", () => go(session.key));
  }
}

function mayPlay() {
  return navigator.userActivation.hasBeenActive || (audio ??= new AudioContext()).state === "running";
}

/** However many tabs are open and sessions call together, one tune is heard. @param {number[]} notes */
function chime(notes) {
  navigator.locks.request("chime", { ifAvailable: true }, async (lock) => {
    if (!lock) return;
    play(notes);
    await new Promise((resolve) => setTimeout(resolve, SETTLING_TIME));
  });
}

/** @param {number[]} notes */
function play(notes) {
  // An open context keeps the sound card awake, so each tune has its own.
  const context = audio ?? new AudioContext();
  audio = undefined;
  context.resume();
  notes.forEach((frequency, index) => {
    const start = context.currentTime + 0.03 + index * 0.16;
    const [tone, volume] = [new OscillatorNode(context, { frequency }), new GainNode(context, { gain: 0 })];
    volume.gain.setTargetAtTime(0.25, start, 0.004).setTargetAtTime(0, start + 0.04, 0.09);
    tone.connect(volume).connect(context.destination);
    tone.start(start);
    tone.stop(start + 0.7);
    if (index === notes.length - 1) tone.onended = () => context.close();
  });
}
