// Draws more pages to check.
import { byId } from "./dom.js";
import { ask } from "./server.js";

const form = byId("draw");

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  form.inert = true;
  try {
    await ask("api/draw", { pages: form.pages.valueAsNumber });
    location.reload();
  } catch (error) {
    byId("trouble").textContent = error.message;
    form.inert = false;
  }
});
