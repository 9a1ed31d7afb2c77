// Corrects the page on the desk, or one line of it, by key or by click.
const desk = document.getElementById("desk");
const page = { document: decodeURIComponent(desk.dataset.document), page: Number(desk.dataset.page) };
let chosen = null;
let isSaving = false;

async function correct(script) {
  if (isSaving) return;
  isSaving = true;
  const line = chosen && script ? Number(chosen.dataset.line) : null;
  const own = `/page?${new URLSearchParams(page)}`;
  try {
    const answer = await fetch("/corrections", {
      method: "POST",
      headers: {
        "Content-Type": "application/json",
        "X-Token": document.querySelector("meta[name=token]").content,
      },
      body: JSON.stringify({ ...page, script: script || null, line }),
    });
    if (!answer.ok) throw new Error(await answer.text());
    sessionStorage.setItem("last", own);
    // A corrected page leaves the queue, but one whose lines are being corrected stays in view.
    if (line === null) location.reload();
    else location.assign(own);
  } catch (error) {
    document.getElementById("trouble").textContent = `Not saved. ${error.message}`;
    isSaving = false;
  }
}

function choose(line) {
  chosen?.classList.remove("chosen");
  chosen = line === chosen ? null : line;
  chosen?.classList.add("chosen");
  document.getElementById("subject").textContent = `This ${chosen ? "line" : "page"} is in`;
}

desk.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-script]");
  if (button) correct(button.dataset.script);
  else if (target.dataset.line) choose(target);
});

document.getElementById("other").addEventListener("change", ({ target }) => {
  if (target.value) correct(target.value);
});

document.addEventListener("keydown", (event) => {
  // A key that is held down would label page after page unseen.
  const isPlain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
  if (!isPlain || event.target.matches("select")) return;
  if (event.key === "Escape") choose(null);
  const keys = [...desk.querySelectorAll("[data-key]:not([hidden])")];
  keys.find((each) => each.dataset.key.toLowerCase() === event.key.toLowerCase())?.click();
});

const last = document.getElementById("last");
if (last && sessionStorage.getItem("last")) {
  last.href = sessionStorage.getItem("last");
  last.hidden = false;
}
