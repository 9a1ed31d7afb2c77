// Corrects a range of a document's pages. The view is reloaded after each step, so the tab's
// storage remembers the range, the last message and this person's steps.
import { author } from "./author.js";
import { byId } from "./dom.js";
import { ask, randomName } from "./server.js";

const form = byId("range");
const documentName = decodeURIComponent(form.dataset.document);
const storageKey = `range ${documentName}`;
const memory = JSON.parse(sessionStorage.getItem(storageKey)) ?? { pages: "all", steps: [] };
const remember = () => sessionStorage.setItem(storageKey, JSON.stringify(memory));

// Setting the default, and not the value, keeps whatever was typed before this script had loaded.
form.pages.defaultValue = memory.pages;
form.querySelector(".primary").disabled = false;
form.undo.disabled = !memory.steps.length;
byId("status").textContent = memory.message ?? "";
delete memory.message;
remember();

const send = (step) =>
  ask("api/range", { ...step, document: documentName, version: form.dataset.version });

/** Sends the form's labels as a new step, and returns the message to show. */
async function save() {
  const { pages, ...fields } = Object.fromEntries(new FormData(form));
  const labels = Object.entries(fields).filter(([, value]) => value.trim());
  if (!labels.length) throw new Error("Choose a script, a kind of writing or a turn.");
  const step = { step: randomName(), pages, author: author() };
  const done = await send({ ...step, ...Object.fromEntries(labels) });
  memory.steps.push(step);
  return describeOutcome("Saved", done);
}

/** Takes back this tab's last step on this document, and returns the message to show. */
async function undo() {
  const last = memory.steps.at(-1);
  const done = await send({ ...last, step: randomName(), undo: last.step });
  memory.steps.pop();
  return describeOutcome("Undone", done);
}

/** Puts the server's answer to a step into words. */
function describeOutcome(verb, { revisions, left_out, warning }) {
  const leftOutCount = Object.keys(left_out).length;
  const sentences = [
    `${verb} on ${Object.keys(revisions).length} of the pages.`,
    leftOutCount && `Blank or failed, and left as they were: ${leftOutCount}.`,
    warning,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** Runs `save` or `undo` with the form locked. Then it reloads the view, or shows the error. */
async function perform(action) {
  byId("status").textContent = "Saving…";
  byId("trouble").textContent = "";
  form.inert = true;
  try {
    memory.message = await action();
    memory.pages = form.pages.value;
    remember();
    location.reload();
  } catch (error) {
    byId("status").textContent = "";
    byId("trouble").textContent = `Not saved. ${error.message}`;
    form.inert = false;
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  perform(save);
});
form.undo.addEventListener("click", () => perform(undo));
