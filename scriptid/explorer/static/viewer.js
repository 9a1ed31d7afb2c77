// The viewer's keys. A key acts on `shown`, which changes only once another scan is on screen.
import { byId, complain, describe } from "./panel.js";
import { save, unsaved } from "./saving.js";
import { Scan } from "./scan.js";
import { DocumentPages, ReviewQueue } from "./sequences.js";
import { ask, element } from "./site.js";

const first = JSON.parse(byId("record").textContent);
const sequence = first ? new DocumentPages(first) : new ReviewQueue();
const text = new URLSearchParams(location.search).get("text") ?? "";
const keyOf = ({ document, page }) => `${page} ${document}`;
const records = new Map(first ? [[keyOf(first), Promise.resolve(first)]] : []);
const sheets = new Map(); // by key, a promise of a record with its scan
const steps = []; // this person's corrections, the latest last
let shown = null;
let wanted = null;
let chosen = null; // the `order` of a line

const isOn = (key) => document.querySelector(`[data-key="${key}"]`).ariaPressed === "true";

function prepare(place) {
  const key = keyOf(place);
  const query = new URLSearchParams({ document: place.document, page: place.page, text });
  if (!records.has(key)) records.set(key, ask(`/api/page?${query}`));
  if (!sheets.has(key)) {
    const sheet = records.get(key).then((record) => {
      return { record, scan: new Scan(record, byId("scans"), choose) };
    });
    sheet.catch(() => forget(place));
    sheets.set(key, sheet);
  }
  return sheets.get(key);
}

function forget(place) {
  records.delete(keyOf(place));
  release(keyOf(place));
}

function release(key) {
  sheets.get(key)?.then(({ scan }) => scan !== shown?.scan && scan.close(), () => {});
  sheets.delete(key);
}

async function show(place) {
  wanted = place;
  byId("viewer").ariaBusy = "true";
  try {
    const sheet = await prepare(place);
    await sheet.scan.ready;
    await new Promise(requestAnimationFrame);
    if (wanted === place) display(sheet);
  } catch (error) {
    complain(error.message, place);
  } finally {
    if (wanted === place) byId("viewer").ariaBusy = "false";
  }
}

function display(sheet) {
  const before = shown;
  [shown, chosen] = [sheet, null];
  before?.scan.element.classList.remove("shown");
  sheet.scan.element.classList.add("shown");
  byId("scans").querySelector(":scope > .empty")?.remove();
  redraw();
  const { document, page } = sheet.record;
  const query = new URLSearchParams({ document, page, ...(text && { text }) });
  if (first) history.replaceState(null, "", `/page?${query}`);
  const upcoming = sequence.upcoming(sheet.record);
  const kept = new Set([sheet.record, ...upcoming].map(keyOf));
  if (before && before !== sheet && !kept.has(keyOf(before.record))) before.scan.close();
  [...sheets.keys()].filter((key) => !kept.has(key)).forEach(release);
  upcoming.forEach(prepare);
}

function redraw() {
  byId("status").textContent = unsaved ? "Saving…" : steps.length ? "Saved" : "";
  byId("labelling").disabled = !shown || Boolean(shown.scan.trouble);
  if (!shown) return;
  shown.scan.draw(shown.record, chosen, isOn("s"));
  byId("scans").classList.toggle("bare", !isOn("b"));
  byId("progress").textContent = sequence.progress(shown.record);
  describe(shown.record, chosen, choose);
}

async function move(step) {
  const from = shown;
  if (!from) return step < 0 && sequence.pages?.length && show(sequence.pages.at(-1));
  const isLast = () => !first && step > 0 && !sequence.neighbour(from.record, step);
  if (isLast()) await sequence.extend();
  if (shown !== from) return;
  if (isLast()) finish("That was the last doubtful page. Reload to see those that you skipped.");
  else if (sequence.neighbour(from.record, step)) show(sequence.neighbour(from.record, step));
}

function finish(message) {
  shown?.scan.element.classList.remove("shown");
  shown = wanted = null;
  byId("scans").append(element("p", { className: "empty" }, message));
  for (const id of ["answer", "details", "shares", "source", "progress"]) byId(id).replaceChildren();
  byId("title").textContent = "Review";
  byId("transcript").hidden = true;
  redraw();
}

async function send(record, labels) {
  const saving = save(record, { ...labels, text });
  redraw();
  try {
    const { warning, is_changed } = await saving;
    if (warning) complain(warning, record);
    return is_changed;
  } catch (error) {
    complain(`Not saved. ${error.message}`, record);
    forget(record);
    if (shown?.record === record && keyOf(wanted) === keyOf(record)) show(record);
    return false;
  } finally {
    redraw();
  }
}

function correct(labels) {
  if (byId("labelling").disabled) return;
  const { record } = shown;
  const line = "rotation" in labels ? null : chosen;
  if ("rotation" in labels) record.rotation = labels.rotation;
  const step = { record };
  steps.push(step);
  step.saved = send(record, { ...labels, line });
  if (!first && labels.script && line === null) move(1).catch((error) => complain(error.message));
}

/** Takes back this person's last step, on whichever page, or else the shown page's last step. */
async function undo() {
  const step = steps.pop() ?? (shown?.record.corrected && { record: shown.record, saved: true });
  if (!step) return;
  if (step.record !== shown?.record || wanted !== step.record) show(step.record);
  if (await step.saved) await send(step.record, {});
}

function choose(order) {
  chosen = order === chosen ? null : order;
  redraw();
}

function stepLine(step) {
  const orders = shown?.record.lines.map(({ order }) => order) ?? [];
  const next = chosen === null ? orders.at(step > 0 ? 0 : -1) : orders[orders.indexOf(chosen) + step];
  choose(next ?? chosen);
}

function toggle(key) {
  document.querySelector(`[data-key="${key}"]`).ariaPressed = String(!isOn(key));
  redraw();
}

const labelled = () => shown.record.lines.find(({ order }) => order === chosen) ?? shown.record;
const ACTIONS = {
  y: () => shown && correct({ script: labelled().script }),
  h: () => correct({ handwritten: true }),
  p: () => correct({ handwritten: false }),
  r: () => shown && correct({ rotation: (shown.record.rotation + 270) % 360 }),
  o: () => byId("other").script.focus(),
  u: undo,
  b: () => toggle("b"),
  s: () => toggle("s"),
  f: () => shown?.scan.fit(),
  "+": () => shown?.scan.zoom(1.6),
  "=": () => shown?.scan.zoom(1.6),
  "-": () => shown?.scan.zoom(1 / 1.6),
  ArrowLeft: () => move(-1),
  ArrowRight: () => move(1),
  ArrowDown: () => stepLine(1),
  ArrowUp: () => stepLine(-1),
  Escape: () => choose(chosen),
};
const PANS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
for (const { dataset } of document.querySelectorAll("[data-script]")) {
  ACTIONS[dataset.key] = () => correct({ script: dataset.script });
}

byId("viewer").addEventListener("click", ({ target }) => {
  ACTIONS[target.closest("[data-key]")?.dataset.key]?.();
});

byId("other").addEventListener("submit", (event) => {
  event.preventDefault();
  const field = event.target.script;
  correct({ script: field.value });
  field.value = "";
  field.blur();
});

document.addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key === "Escape") event.target.blur?.();
  const isScrolling = event.target.id === "transcript" && key in PANS;
  const isOurs = !(event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input"));
  if (!isOurs || isScrolling || !(key in ACTIONS)) return;
  event.preventDefault();
  if (event.shiftKey && key in PANS) shown?.scan.pan(...PANS[key]);
  // A key that is held down would label page after page.
  else if (!event.repeat || key in PANS) ACTIONS[key]();
});

// Enter on a focused button repeats too.
addEventListener("keydown", (e) => e.repeat && e.key === "Enter" && e.preventDefault(), true);

sequence.start().then(
  (place) => (place ? show(place) : finish("No doubtful page is waiting.")),
  (error) => finish(error.message),
);
