// Every view works as plain links and forms. The scripts add live updates and the like,
// by fetching the same pages and taking parts of them.

import { poll } from "./live.js";
import { keepQuery } from "./sql.js";
import { unfoldTree } from "./tree.js";

addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
});

addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector(".menu[open]")?.removeAttribute("open");
});

// Starting takes a moment, and a second press would be refused as a second crawl.
for (const form of document.querySelectorAll("form[data-busy]")) {
  const button = form.querySelector("button");
  const ready = { disabled: false, textContent: button.textContent };
  form.addEventListener("submit", () => Object.assign(button, { disabled: true, textContent: form.dataset.busy }));
  addEventListener("pageshow", () => Object.assign(button, ready));
}

function prepareView() {
  keepQuery();
  unfoldTree();
}

prepareView();
poll(prepareView);
