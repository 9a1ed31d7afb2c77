// The name that goes into the log. Each tab keeps its own, and a new tab starts with the latest.
import { byId } from "./dom.js";

const field = byId("author");
// Setting the default, and not the value, keeps whatever was typed before this script had loaded.
field.defaultValue = sessionStorage.getItem("author") ?? localStorage.getItem("author") ?? "";
sessionStorage.setItem("author", field.value);

field.addEventListener("input", () => {
  sessionStorage.setItem("author", field.value);
  localStorage.setItem("author", field.value);
});

export const author = () => field.value;
