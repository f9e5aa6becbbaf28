// Opens and closes the dialogs. Besides Esc, a dialog closes on its button, a click beside it, and Back.

/** The address of the page, while the history is at the entry that a dialog added. @type {string | null} */
let covered = history.state && location.href;

for (const dialog of document.querySelectorAll("dialog")) {
  // A drag that selects text may begin or end outside, and is no click there.
  let beganOutside = false;
  dialog.addEventListener("pointerdown", (event) => (beganOutside = isOutside(dialog, event)));
  dialog.addEventListener("click", (event) => {
    const isButton = event.target instanceof Element && event.target.closest(".close");
    const isBeside = event.target === dialog && beganOutside && isOutside(dialog, event);
    if ((isButton || isBeside) && !isSecondClick(event)) dialog.close();
  });
}

addEventListener("popstate", () => {
  // The entry of a dialog that is closed already must not cost a press of Back.
  if (covered === location.href && !document.querySelector("dialog[open]")) history.back();
  covered = history.state && location.href;
  closeDialogs();
});

/** @param {HTMLDialogElement} dialog */
export function openDialog(dialog) {
  if (dialog.open) return;
  if (!history.state) history.pushState("dialog", "");
  covered = location.href;
  dialog.showModal();
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/** After the first half of a double click, something else may be under the pointer. @param {MouseEvent} event */
export const isSecondClick = ({ detail }) => detail > 1;

/** @param {Element} target @param {MouseEvent} event */
function isOutside(target, { clientX, clientY }) {
  const { left, right, top, bottom } = target.getBoundingClientRect();
  return clientX < left || clientX > right || clientY < top || clientY > bottom;
}
