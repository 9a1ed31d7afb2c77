// What a correction says, and how a page looks with it until the server has answered.
//
// Labels are an object with any of `script`, `handwritten` and `rotation`.
import { NO_TEXT, nameOf } from "./settings.js";

/** Returns the key by which a line is known: its box, as its order changes when the page turns. */
export const boxOf = ({ x, y, width, height }) => `${x},${y},${width},${height}`;

/** Returns labels as a message shows them, such as "Greek, handwritten". */
export function inWords({ script, handwritten, rotation }) {
  const words = [];
  if (script !== undefined) words.push(nameOf(script));
  if (handwritten !== undefined) words.push(handwritten ? "handwritten" : "printed");
  if (rotation !== undefined) words.push(`turned by ${rotation}°`);
  return words.join(", ");
}

/**
 * Returns a copy of a page's record with labels for one `line`, or else for the whole page.
 * A line that is labelled as having no text disappears.
 */
export function withLabels(record, labels, line) {
  const changed = line ? withLineLabels(record, labels, line) : withPageLabels(record, labels);
  const lines = changed.lines.filter(({ script }) => script !== NO_TEXT);
  return { ...changed, lines, corrected: true };
}

function withLineLabels(record, labels, line) {
  const lines = record.lines.map((each) => (each === line ? labelled(each, labels) : each));
  return { ...record, lines };
}

/**
 * A new script goes to the lines that had the page's old one, and "no text" goes to all of them.
 * Every line takes the other labels. Whatever the labels settle is no longer asked.
 */
function withPageLabels(record, labels) {
  const { script, ...otherLabels } = labels;
  const isErased = script === NO_TEXT;
  const lines = record.lines.map((line) => {
    const followsPage = isErased || line.script === record.script;
    return labelled(line, followsPage ? labels : otherLabels);
  });
  const page = { ...labelled(record, labels), lines };
  if (script) Object.assign(page, { asks_script: false, scripts: [] });
  if (isErased || "handwritten" in labels) {
    Object.assign(page, { asks_handwritten: false, handwritten_confidence: null });
  }
  return page;
}

/** Returns a copy of a page or line with new labels. A script from a person is certain. */
function labelled(subject, labels) {
  const confidence = labels.script ? 1 : subject.confidence;
  return { ...subject, ...labels, confidence };
}
