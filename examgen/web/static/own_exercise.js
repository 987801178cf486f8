// The address holds all that is typed, so that a reload or another language keeps it.

import { asServed } from "./answers.js";

const form = document.querySelector("form[data-own]");
const entries = (source) => new URLSearchParams(new FormData(source));
const solved = String(entries(asServed(form)));
const wasSolved = new URLSearchParams(location.search).has("solve");

function follow() {
  const query = entries(form);
  const unchanged = String(query) === solved;
  // A solution is shown only below the numbers that it is for.
  document.getElementById("solution")?.toggleAttribute("hidden", !unchanged);
  if (unchanged && wasSolved) query.set("solve", "1");
  for (const link of document.querySelectorAll(".languages a")) {
    link.search = `${query}&lang=${link.lang}`;
  }
  history.replaceState(null, "", `?${query}`);
}

form.addEventListener("input", follow);
if (String(entries(form)) !== solved) follow();
