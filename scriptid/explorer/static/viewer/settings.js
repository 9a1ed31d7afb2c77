// What the server tells the viewer when it starts.
import { byId } from "../dom.js";

/**
 * `mode` is "browse", "review" or "check". For browsing, `place` is the first page with the text
 * that is sought, and `numbers` are those of the document's pages.
 */
export const { mode, place, numbers, scripts } = JSON.parse(byId("settings").textContent);

export const NO_TEXT = "Zxxx";
/** The text of the search that led here, which is marked on every page. */
export const sought = { text: place?.text ?? "", partial: place?.partial ?? false };

export const nameOf = (script) => (script ? (scripts.names[script] ?? script) : "Failed");
export const colourOf = (script) => scripts.colours[script ?? "failed"] ?? scripts.colours.Zzzz;

/** Returns the code for a script's code or name, however it is spaced or capitalised, or null. */
export function scriptNamed(typed) {
  const key = typed.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return Object.hasOwn(scripts.codes, key) ? scripts.codes[key] : null;
}
