// Turns presses of keys, and clicks on the buttons that stand for them, into actions.
import { byId } from "../dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** `actions` has a function for each key. Shift with an arrow calls `pan(across, down)`. */
export function listenForKeys(actions, pan) {
  byId("viewer").addEventListener("click", ({ target }) => {
    actions[target.closest("[data-key]")?.dataset.key]?.();
  });

  document.addEventListener("keydown", (event) => {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const isArrow = key in ARROWS;
    // A key that is held down would label page after page, as would Enter on a focused button.
    if (event.repeat && key === "Enter") event.preventDefault();
    if (key === "Escape") event.target.blur?.();

    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    const isTyping = event.target.matches("input:not([type=checkbox])");
    const isScrolling = isArrow && event.target.id === "transcript";
    if (isShortcut || isTyping || isScrolling || !(key in actions)) return;
    event.preventDefault();
    if (isArrow && event.shiftKey) pan(...ARROWS[key]);
    else if (isArrow || !event.repeat) actions[key]();
  });
}
