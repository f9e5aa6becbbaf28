// The speaker button, and the tunes.

import { find, set } from "./dom.js";
import { claim, isClaimed, setting } from "./tabs.js";
import { say } from "./toast.js";

/** Pairs of notes in hertz. The first two are the Tab5's. */
const TUNES = { needs_you: [880, 1175], error: [660, 440], finished: [523, 784] };

/** Calls for one tune within this long are heard once. A tab in the background may be a second late with its own. */
const TOGETHER = 1500;

/** From the start of one tune to that of the next. */
const TUNE_TIME = 600;

const button = find("#sound");
const sound = setting("sound", showButton);
/** @type {AudioContext | undefined} */
let audio;

showButton();
button.addEventListener("click", () => {
  sound.turn(!sound.isOn());
  if (sound.isOn()) play(TUNES.needs_you);
});

/** Plays a tune in one tab, after any that is playing. Only a finished turn's gives way to another.
 * @param {keyof typeof TUNES} tune */
export async function chime(tune) {
  if (!sound.isOn()) return;
  if (!mayPlay()) return say("Sound is on, but the browser plays none until you click this page.");
  if (tune === "finished" && (await isClaimed("tune needs_you", "tune error"))) return;
  if (!(await claim(`tune ${tune}`, AbortSignal.timeout(TOGETHER)))) return;
  navigator.locks.request("speaker", async () => {
    play(TUNES[tune]);
    await new Promise((resolve) => setTimeout(resolve, TUNE_TIME));
  });
}

function showButton() {
  set(button, { "aria-pressed": String(sound.isOn()) });
}

function mayPlay() {
  return navigator.userActivation.hasBeenActive || (audio ??= new AudioContext()).state === "running";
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
