// Lets the dashboard's tabs act as one, through locks, which the browser frees when a tab goes.

/** @type {AbortController | undefined} */
let focus;

addEventListener("focus", shareFocus);
addEventListener("blur", shareFocus);

/**
 * Whether this tab is the first to claim `name`. If so, no other can until `signal` aborts.
 * @param {string} name @param {AbortSignal} signal @param {LockMode} mode @returns {Promise<boolean>}
 */
export function claim(name, signal, mode = "exclusive") {
  return new Promise((resolve) => {
    navigator.locks.request(name, { mode, ifAvailable: true }, async (lock) => {
      const isOurs = lock !== null && !signal.aborted;
      resolve(isOurs);
      if (isOurs) await new Promise((release) => signal.addEventListener("abort", release));
    });
  });
}

/** Whether some tab has claimed one of `names`. @param {string[]} names */
export async function isClaimed(...names) {
  const { held = [] } = await navigator.locks.query();
  return held.some(({ name = "" }) => names.includes(name));
}

/** Lets the other tabs know whether this one has the focus. */
export function shareFocus() {
  if (document.hasFocus() === (focus !== undefined)) return;
  focus?.abort();
  focus = focus ? undefined : new AbortController();
  if (focus) claim("focus", focus.signal, "shared");
}

export const hasAnyFocus = async () => document.hasFocus() || isClaimed("focus");

/**
 * A choice that the browser remembers for all tabs.
 * @param {string} name @param {() => void} show Called whenever it may have changed.
 */
export function setting(name, show) {
  addEventListener("storage", show);
  return {
    isOn: () => localStorage.getItem(name) === "on",
    turn(/** @type {boolean} */ on) {
      localStorage.setItem(name, on ? "on" : "off");
      show();
    },
  };
}
