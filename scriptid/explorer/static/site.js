// What every view needs.
import { whyNotShown } from "./server.js";

// The token is in a cookie by now, so an address that is copied or bookmarked does not hold it.
const here = new URL(location);
if (here.searchParams.has("token")) {
  here.searchParams.delete("token");
  history.replaceState(null, "", here);
}

// A thumbnail that does not load is replaced by the reason.
for (const thumbnail of document.querySelectorAll(".frame img")) {
  const explain = async () => thumbnail.replaceWith(await whyNotShown(thumbnail.src));
  const hasFailedAlready = thumbnail.complete && !thumbnail.naturalWidth;
  if (hasFailedAlready) explain();
  else thumbnail.addEventListener("error", explain);
}

// A click on a document's strip opens the page under the pointer.
for (const strip of document.querySelectorAll(".strip")) {
  strip.addEventListener("click", ({ clientX, target }) => {
    if (target === strip) return; // the empty part, where there is no page
    const { left, width } = strip.getBoundingClientRect();
    const pagesAcross = strip.viewBox.baseVal.width;
    const number = Math.floor(((clientX - left) / width) * pagesAcross) + 1;
    const page = Math.min(Math.max(number, 1), strip.dataset.last);
    location.assign(`${strip.dataset.link}&page=${page}`);
  });
}
