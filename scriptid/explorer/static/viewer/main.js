// The viewer: what each key does, and what the screen shows as a result.
//
// A sequence says which pages come in which order, the stage loads and shows one at a time, and
// `corrections` sends the person's labels. After any change, `render` redraws all from their state.
import { address, byId } from "../dom.js";
import { ask } from "../server.js";
import { Corrections } from "./corrections.js";
import { listenForKeys } from "./keys.js";
import { boxOf } from "./labels.js";
import { addMessage, showLabels, showTitle, showTranscript } from "./panel.js";
import { DocumentPages, Queue } from "./sequences.js";
import { NO_TEXT, mode, numbers, place, scriptNamed, sought } from "./settings.js";
import { Stage } from "./stage.js";

const ZOOM_STEP = 1.6; // for each press of a key
const isBrowsing = mode === "browse";
const api = mode === "check" ? "api/check" : "api";

const sequence = isBrowsing
  ? new DocumentPages(place.document, numbers)
  : new Queue(`${api}/queue`);
const stage = new Stage(sequence, `${api}/page`, {
  onChange: render,
  onArrival: arrive,
  onLine: (box) => chooseLine(box === chosenBox ? null : box),
});
const corrections = new Corrections(`${api}/correct`, {
  onChange: render,
  onRefusal: (page) => stage.refresh(page.seen),
  onTrouble: (page, text) => addMessage(page.seen, text, render),
});

let chosenBox = null; // of the line that the keys correct, in place of the page
let hitOrder = null; // of the line whose hit was zoomed to last

// Keys and screen both read the state through these, so a key acts on what is shown.
const record = () => stage.shown?.page.record;
const chosenLine = () => record()?.lines.find((line) => boxOf(line) === chosenBox) ?? null;
const visibleScan = () => (stage.shown?.scan.trouble ? null : stage.shown?.scan);
const isCorrecting = () => !isBrowsing || byId("correcting").checked;
const canLabel = () => isCorrecting() && Boolean(visibleScan());
const toggleButton = (key) => document.querySelector(`[data-key="${key}"]`);
const isOn = (key) => toggleButton(key)?.ariaPressed === "true";

/** Makes the whole screen agree with the present state. */
function render() {
  if (!chosenLine()) chosenBox = null;
  visibleScan()?.draw(record(), chosenLine(), isOn("s"));
  byId("scans").classList.toggle("bare", !isOn("b"));
  byId("viewer").ariaBusy = String(stage.isLoading);
  byId("editing").hidden = !isCorrecting();
  byId("labelling").disabled = !canLabel();
  byId("status").textContent = savingStatus();
  showTitle(stage.place, record()?.label);
  showLabels(record(), chosenLine());
  showTranscript(record(), chosenLine()?.order ?? hitOrder);
  showPosition();
  showNotice();
}

function savingStatus() {
  if (corrections.outage) return `Not saved yet, and trying again. ${corrections.outage}`;
  if (corrections.unsaved) return "Saving…";
  if (byId("trouble").childElementCount) return "See the messages above";
  return corrections.hasSaved ? "Saved" : "";
}

/** Shows the page's number in its document, or else how far the queue has got. */
function showPosition() {
  if (isBrowsing) {
    if (document.activeElement !== byId("number")) byId("number").value = stage.place.page;
    return;
  }
  const position = (stage.position + 1).toLocaleString();
  const total = Math.max(sequence.total, sequence.places.length).toLocaleString();
  const { kind } = byId("progress").dataset;
  byId("progress").textContent = stage.place ? `${kind} page ${position} of ${total}` : "";
}

/** Says why the scan is missing, wholly or in part, or that the queue is finished. */
function showNotice() {
  const scan = stage.shown?.scan;
  const gap = scan?.gap && `A part of this scan did not load. ${scan.gap}`;
  const trouble = stage.trouble ?? scan?.trouble ?? gap;
  const isFinished = !stage.isLoading && !stage.place && !trouble;
  byId("notice").hidden = !trouble;
  byId("cause").textContent = trouble ?? "";
  byId("retry").hidden = record()?.status === "failed";
  byId("finished").hidden = !isFinished;
}

/** When browsing reaches a page: puts it in the address bar, and zooms to its first hit. */
function arrive() {
  if (!isBrowsing) return;
  const { document, page } = stage.place;
  history.replaceState(null, "", address("page", { document, page, ...sought }));
  hitOrder = null;
  if (record().hits.length) nextHit();
  else render();
}

/** Labels a line, or the page if `line` is null. A queue moves on once the page is answered. */
function correct(labels, line = chosenLine()) {
  if (!canLabel()) return;
  // An erased line's neighbour is chosen next, so that a second key does not erase the page.
  const neighbour = line && labels.script === NO_TEXT && (lineBeside(1) ?? lineBeside(-1));
  corrections.make(stage.shown.page, labels, line);
  if (neighbour) chooseLine(boxOf(neighbour));
  const isSettled = !record().asks_script && !record().asks_handwritten;
  const isAnswer = !line && !("rotation" in labels);
  if (!isBrowsing && isAnswer && isSettled) stage.move(1);
}

/** Confirms the script on screen, and the handwriting too if that is in doubt. */
function confirmLabels() {
  if (!canLabel() || mode === "check") return;
  const { script, handwritten, asks_handwritten } = chosenLine() ?? record();
  correct(asks_handwritten ? { script, handwritten } : { script });
}

/** Turns the page right on screen, by saying that it is stored a quarter turn further left. */
function turnRight() {
  if (canLabel()) correct({ rotation: (record().rotation - 90 + 360) % 360 }, null);
}

/** Takes back the person's last step, and goes to its page. */
function undo() {
  if (!isCorrecting()) return;
  const page = corrections.undo();
  if (page) stage.goTo(page.seen);
  else if (!corrections.unsaved) byId("status").textContent = "You have no step to take back";
}

function chooseLine(box) {
  chosenBox = box;
  render();
}

/** Returns the line after (1) or before (-1) the chosen one, or else the first or last. */
function lineBeside(step) {
  const lines = record()?.lines ?? [];
  if (!chosenLine()) return lines.at(step > 0 ? 0 : -1);
  return lines[lines.indexOf(chosenLine()) + step];
}

function chooseLineBeside(step) {
  const line = lineBeside(step);
  if (line) chooseLine(boxOf(line));
}

/** Zooms to the next line that has the sought text, on this page or later in its document. */
async function nextHit() {
  if (!sought.text || !stage.shown) return;
  const from = stage.shown;
  let hit = record().hits.find(({ order }) => hitOrder === null || order > hitOrder);
  if (!hit) {
    const page = await ask(address("api/hits", { ...stage.place, ...sought })).catch((error) => {
      addMessage(from.page.seen, error.message, render);
    });
    if (!page || stage.shown !== from) return;
    if (page !== stage.place.page) return stage.goTo({ ...stage.place, page });
    [hit] = record().hits;
  }
  hitOrder = hit?.order ?? null;
  render();
  if (hit) visibleScan()?.zoomTo(hit);
}

/** Switches a setting that a button holds: "b" for the boxes, or "s" for the scan as stored. */
function toggle(key) {
  if (!toggleButton(key)) return;
  toggleButton(key).ariaPressed = String(!isOn(key));
  render();
}

/** A digit is a script while the person corrects, and else the start of a page number. */
function pressDigit(key, script) {
  if (isCorrecting()) return correct({ script });
  byId("number").focus();
  byId("number").value = key;
}

const actions = {
  y: confirmLabels,
  h: () => correct({ handwritten: true }),
  p: () => correct({ handwritten: false }),
  r: turnRight,
  o: () => byId("other").script.focus(),
  u: undo,
  n: nextHit,
  b: () => toggle("b"),
  s: () => toggle("s"),
  f: () => visibleScan()?.fit(),
  "+": () => visibleScan()?.zoomBy(ZOOM_STEP),
  "=": () => visibleScan()?.zoomBy(ZOOM_STEP),
  "-": () => visibleScan()?.zoomBy(1 / ZOOM_STEP),
  ArrowLeft: () => stage.move(-1),
  ArrowRight: () => stage.move(1),
  ArrowDown: () => chooseLineBeside(1),
  ArrowUp: () => chooseLineBeside(-1),
  Escape: () => chooseLine(null),
};
for (const { dataset } of document.querySelectorAll("[data-script]")) {
  actions[dataset.key] = () => pressDigit(dataset.key, dataset.script);
}
listenForKeys(actions, (across, down) => visibleScan()?.pan(across, down));

byId("retry").addEventListener("click", () => stage.retry());
byId("correcting")?.addEventListener("change", render);

// A click on a line of the text chooses that line on the scan.
byId("transcript").addEventListener("click", ({ target }) => {
  const isSelecting = !getSelection().isCollapsed;
  const order = Number(target.closest("[data-order]")?.dataset.order);
  const line = record()?.lines.find((each) => each.order === order);
  if (line && !isSelecting) chooseLine(boxOf(line));
});

// A script that has no key is typed by its name or code.
byId("other").addEventListener("submit", (event) => {
  event.preventDefault();
  const field = event.target.script;
  const script = scriptNamed(field.value);
  byId("misspelt").hidden = Boolean(script);
  if (!script) return field.select();
  field.value = "";
  field.blur();
  correct({ script });
});

// A typed number leads to that page, or to the next one that the document has.
byId("jump")?.addEventListener("submit", (event) => {
  event.preventDefault();
  const wanted = byId("number").valueAsNumber;
  byId("number").blur();
  stage.goTo(sequence.places.find(({ page }) => page >= wanted) ?? sequence.places.at(-1));
  render();
});

if (isBrowsing) stage.goTo(place);
else stage.start();
