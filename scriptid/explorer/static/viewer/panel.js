// Writes what is known of a page beside its scan.
import { address, byId, element } from "../dom.js";
import { NO_TEXT, colourOf, mode, nameOf } from "./settings.js";

const percent = (share) => `${Math.floor(100 * share)}%`;
/** Returns a time in a video as HH:MM:SS. */
const clock = (seconds) => new Date(1000 * seconds).toISOString().slice(11, 19);
const documentName = ({ document }) => (document === "." ? "Top folder" : document);

/** Returns an element with a script's name, after a dot in its colour. */
function chip(script) {
  const made = element("span", { className: "chip" }, nameOf(script));
  made.style.setProperty("--colour", colourOf(script));
  return made;
}

/** Names the page, or the view if there is no page. */
export function showTitle(place, label) {
  if (!place) return byId("title").replaceChildren(byId("title").dataset.view);
  const name = element("bdi", {}, documentName(place));
  const href = address("document", { document: place.document });
  // The document's own view would show the model's answer to someone who is checking it.
  const link = mode === "check" ? name : element("a", { href }, name);
  byId("title").replaceChildren(link, `, page ${place.page}`, label ? ` (${label})` : "");
  document.title = `${documentName(place)}, page ${place.page} · scriptid`;
}

/** Shows the labels of a line, or else of the page. Without a record, it shows none. */
export function showLabels(record, line) {
  byId("subject").textContent = line ? `Line ${line.order + 1} is in` : "This page is in";
  for (const id of ["answer", "details", "shares", "source", "question"]) {
    byId(id).replaceChildren();
  }
  if (!record) return;
  const subject = line ?? record;
  const isUnanswered = record.status === "ok" && !subject.script;
  if (!isUnanswered) byId("answer").append(chip(subject.script));
  byId("details").append(details(subject));
  byId("source").append(element("bdi", {}, record.source));
  if (line) return;
  if (mode !== "browse") byId("question").append(question(record));
  const isMixed = record.scripts?.length > 1;
  if (!isMixed) return;
  for (const { script, share } of record.scripts) {
    byId("shares").append(element("span", {}, chip(script), ` ${Math.round(100 * share)}%`));
  }
}

function question({ asks_script, asks_handwritten }) {
  if (asks_script && asks_handwritten) return "Which script? Handwritten or printed?";
  if (asks_script) return "Which script?";
  return asks_handwritten ? "Handwritten or printed?" : "";
}

/** Returns the small print under the script of a page or line, such as its confidence. */
function details(subject) {
  const { corrected, confidence, rotation, time, until } = subject;
  const parts = [];
  if (corrected && mode !== "check") {
    parts.push(`Corrected by a person${subject.source_changed ? ", and rescanned since" : ""}`);
  }
  const isFromPerson = corrected && confidence === 1;
  if (typeof confidence === "number" && !isFromPerson) {
    parts.push(`confidence ${percent(confidence)}`);
  }
  if (typeof subject.handwritten === "boolean" && subject.script !== NO_TEXT) {
    parts.push(writing(subject));
  }
  if (rotation) parts.push(`stored turned by ${rotation}°`);
  if (subject.text_status === "unreadable") parts.push("OCR could not read it");
  if (until) parts.push(`from ${clock(time)} to ${clock(until)}`);
  return parts.join(" · ");
}

/** Returns "handwritten" or "printed", with the confidence if that is in doubt. */
function writing({ handwritten, asks_handwritten, handwritten_confidence }) {
  const kind = handwritten ? "handwritten" : "printed";
  return asks_handwritten ? `perhaps ${kind} (${percent(handwritten_confidence)})` : kind;
}

let shownText = null; // the lines of text that the panel has

/**
 * Shows a page's text, and highlights the line with `currentOrder`. The rows are built only when
 * the text changes, so that a selection in them lasts.
 */
export function showTranscript(record, currentOrder) {
  const transcript = byId("transcript");
  if (record) transcript.hidden = !record.text.length; // its room is kept while a page loads
  if (record?.text !== shownText) {
    shownText = record?.text;
    const hits = new Set(record?.hits.map(({ order }) => order));
    transcript.replaceChildren(...(shownText ?? []).map((line) => textRow(line, hits)));
    transcript.scrollTop = 0;
  }
  const before = transcript.querySelector(".chosen");
  const now = transcript.querySelector(`[data-order="${currentOrder}"]`);
  if (now === before) return;
  before?.classList.remove("chosen");
  now?.classList.add("chosen");
  if (now) scrollIntoView(now, transcript);
}

function textRow({ order, text }, hits) {
  const row = element("p", { dir: "auto" }, hits.has(order) ? element("mark", {}, text) : text);
  row.dataset.order = order;
  return row;
}

/** Scrolls the panel, and not the window, to bring a row that is out of sight to its middle. */
function scrollIntoView(row, parent) {
  const top = row.offsetTop - parent.scrollTop;
  const isVisible = top >= 0 && top + row.offsetHeight <= parent.clientHeight;
  if (!isVisible) parent.scrollTop = row.offsetTop - parent.clientHeight / 2;
}

/** Adds a message with a link to its page. It stays until it is dismissed. */
export function addMessage(place, text, onDismiss) {
  const { document, page } = place;
  const name = `${documentName(place)}, page ${page}`;
  const link = element("a", { href: address("page", { document, page }), target: "_blank" }, name);
  const dismiss = element("button", { type: "button" }, "Dismiss");
  const message = element("p", {}, link, ": ", text, " ", dismiss);
  dismiss.addEventListener("click", () => {
    message.remove();
    onDismiss();
  });
  byId("trouble").append(message);
}
