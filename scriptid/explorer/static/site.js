// What every view needs.

// The token is in a cookie by now, so an address that is copied or bookmarked does not hold it.
const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

/** Returns the server's answer, or throws an error with the cause that it gives. */
export async function ask(path, body) {
  const token = document.querySelector("meta[name=token]").content;
  const headers = { "Content-Type": "application/json", "X-Token": token };
  const options = body && { method: "POST", headers, body: JSON.stringify(body) };
  const answer = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is `scriptid serve` still running?");
  });
  if (!answer.ok) throw new Error(await answer.text());
  return answer.json();
}

export const whyNotShown = (picture) => ask(picture).catch((error) => error.message);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

for (const picture of document.querySelectorAll(".frame img")) {
  const explain = async () => picture.replaceWith(await whyNotShown(picture.src));
  if (picture.complete && !picture.naturalWidth) explain();
  else picture.addEventListener("error", explain);
}

for (const strip of document.querySelectorAll(".strip")) {
  strip.addEventListener("click", ({ clientX, target }) => {
    if (target === strip) return;
    const { left, width } = strip.getBoundingClientRect();
    const page = Math.floor(((clientX - left) / width) * strip.viewBox.baseVal.width) + 1;
    location.assign(`${strip.dataset.link}&page=${Math.min(Math.max(page, 1), strip.dataset.last)}`);
  });
}

const authorField = document.getElementById("author");
if (authorField) {
  authorField.value = localStorage.getItem("author") ?? "";
  authorField.addEventListener("input", () => localStorage.setItem("author", authorField.value));
}
export const author = () => authorField.value;
