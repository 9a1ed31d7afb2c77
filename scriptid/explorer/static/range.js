// Corrects a range of a document's pages.
import { ask, author } from "./site.js";

const form = document.getElementById("range");
const trouble = document.getElementById("trouble");

document.getElementById("status").textContent = sessionStorage.getItem("saved");
sessionStorage.removeItem("saved");

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { pages, ...fields } = Object.fromEntries(new FormData(form));
  const isUndo = event.submitter?.name === "undo";
  const labels = Object.entries(fields).filter(([, value]) => value.trim() && !isUndo);
  if (!isUndo && !labels.length) {
    trouble.textContent = "Choose a script, a kind of writing or a turn.";
    return;
  }
  const place = { document: decodeURIComponent(form.dataset.document), pages };
  const { version } = form.dataset;
  try {
    form.inert = true;
    const said = { ...place, version, ...Object.fromEntries(labels), author: author() };
    const done = await ask("/api/range", said);
    const [changed, spared] = [done.revisions, done.left_out].map((all) => Object.keys(all).length);
    const notes = [`${isUndo ? "Undone" : "Saved"} on ${changed} of the pages.`];
    if (spared) notes.push(`Blank or failed, and left as they were: ${spared}.`);
    sessionStorage.setItem("saved", [...notes, done.warning ?? ""].join(" "));
    location.reload();
  } catch (error) {
    trouble.textContent = `Not saved. ${error.message}`;
    form.inert = false;
  }
});
