// Turns presses of keys, and clicks on the buttons that stand for them, into actions.
import { byId } from "../dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * Calls `actions[key]` for a key, or for a click on the button with that `data-key`. Shift with an
 * arrow calls `pan(across, down)`. Keys are left to the browser while the person types in a field.
 */
export function listenForKeys(actions, pan) {
  byId("viewer").addEventListener("click", ({ target }) => {
    actions[target.closest("[data-key]")?.dataset.key]?.();
  });

  document.addEventListener("keydown", (event) => {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const isArrow = key in ARROWS;
    // Enter that is held down on a focused button would label page after page.
    if (event.repeat && key === "Enter") event.preventDefault();
    if (key === "Escape") event.target.blur?.();

    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    const isTyping = event.target.matches("input:not([type=checkbox])");
    const isScrolling = isArrow && event.target.id === "transcript";
    if (isShortcut || isTyping || isScrolling || !(key in actions)) return;
    event.preventDefault();
    if (event.repeat && !isArrow) return; // a held key must not label page after page
    if (isArrow && event.shiftKey) pan(...ARROWS[key]);
    else actions[key]();
  });
}
