// Writes what is known of a page beside its scan.
import { element } from "./site.js";

export const byId = (id) => document.getElementById(id);
const percent = (share) => `${Math.floor(100 * share)}%`;
const clock = (seconds) => new Date(1000 * seconds).toISOString().slice(11, 19);
const nameOf = ({ document }) => (document === "." ? "Top folder" : document);

function chip({ name, colour }) {
  const made = element("span", { className: "chip" }, name);
  made.style.setProperty("--colour", colour);
  return made;
}

function details(labelled) {
  const { corrected, source_changed, confidence, handwritten, rotation, time, until } = labelled;
  return [
    corrected && `Corrected by a person${source_changed ? ", and rescanned since" : ""}`,
    confidence !== null && !(corrected && confidence === 1) && `confidence ${percent(confidence)}`,
    labelled.script && labelled.script !== "Zxxx" && (handwritten ? "handwritten" : "printed"),
    rotation && `stored turned by ${rotation}°`,
    until && `from ${clock(time)} to ${clock(until)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

export function describe(record, chosen, onLine) {
  const href = `/document?${new URLSearchParams({ document: record.document })}`;
  const label = record.label ? ` (${record.label})` : "";
  const link = element("a", { href }, element("bdi", {}, nameOf(record)));
  byId("title").replaceChildren(link, `, page ${record.page}${label}`);
  document.title = `${nameOf(record)}, page ${record.page} · scriptid`;

  const line = record.lines.find(({ order }) => order === chosen);
  const shares = record.scripts?.length > 1 && !line ? record.scripts : [];
  byId("answer").replaceChildren(chip(line ?? record));
  byId("details").textContent = details(line ?? record);
  byId("shares").replaceChildren(
    ...shares.map((part) => element("span", {}, chip(part), ` ${Math.round(100 * part.share)}%`)),
  );
  byId("source").replaceChildren(element("bdi", {}, record.source));
  byId("subject").textContent = line ? `Line ${line.order + 1} is in` : "This page is in";

  const transcript = byId("transcript");
  const hits = new Set(record.hits.map(({ order }) => order));
  transcript.hidden = !record.text.length;
  transcript.replaceChildren(
    ...record.text.map(({ order, text }) => {
      const properties = { dir: "auto", onclick: () => onLine(order) };
      const row = element("p", properties, hits.has(order) ? element("mark", {}, text) : text);
      row.classList.toggle("chosen", order === chosen);
      return row;
    }),
  );
  const marked = transcript.querySelector(".chosen") ?? transcript.querySelector("mark");
  transcript.scrollTop = marked ? marked.offsetTop - transcript.clientHeight / 2 : 0;
}

/** Adds a message that stays until it is dismissed, since the page may have gone by. */
export function complain(text, record) {
  const message = element("p", {}, text);
  if (record) {
    const { document, page } = record;
    const href = `/page?${new URLSearchParams({ document, page })}`;
    message.prepend(element("a", { href, target: "_blank" }, `${nameOf(record)}, page ${page}`), ": ");
  }
  message.append(" ", element("button", { onclick: () => message.remove() }, "Dismiss"));
  byId("trouble").append(message);
}
