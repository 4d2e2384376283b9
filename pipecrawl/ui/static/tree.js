// Unfolds the tree in place. The browser's history keeps what is unfolded, so that Back finds the tree as it was.

import { load } from "./live.js";

const unfolded = new Set(history.state?.unfolded);

function remember() {
  history.replaceState({ unfolded: [...unfolded], scrolled: scrollY }, "");
}

function remark(text) {
  return Object.assign(document.createElement("li"), { className: "remark", textContent: text });
}

async function linesAt(address) {
  let page;
  do page = await load(address);
  while (page?.querySelector("[data-stand-in]"));
  const list = page?.querySelector(".tree");
  return list && [...list.children];
}

function unfoldAgain(lines) {
  const controls = lines.flatMap((line) => [...line.querySelectorAll(".toggle, .more")]);
  return Promise.all(controls.filter((control) => unfolded.has(control.href)).map(use));
}

async function toggle(control) {
  const item = control.closest("li");
  const open = control.getAttribute("aria-expanded") === "false";
  control.setAttribute("aria-expanded", open);
  unfolded[open ? "add" : "delete"](control.href);
  let list = item.querySelector(":scope > ul");
  if (list) list.hidden = !open;
  if (!open || list?.dataset.asked) return;
  list ??= item.appendChild(document.createElement("ul"));
  list.dataset.asked = "yes";
  list.replaceChildren(remark("Following the links…"));
  const lines = await linesAt(control.href);
  if (!lines) delete list.dataset.asked;
  list.replaceChildren(...(lines ?? [remark("This branch could not be loaded. Close it and open it to try again.")]));
  await unfoldAgain(lines ?? []);
}

async function showMore(control) {
  unfolded.add(control.href);
  const lines = await linesAt(control.href);
  if (!lines || !control.isConnected) return;
  const hadFocus = control === document.activeElement;
  control.closest("li").replaceWith(...lines);
  if (hadFocus) lines[0].querySelector("a")?.focus();
  await unfoldAgain(lines);
}

const use = (control) => (control.matches(".toggle") ? toggle : showMore)(control);

export async function unfoldTree() {
  const tree = document.querySelector(".tree");
  if (!tree) return;
  const before = history.state;
  const seeds = document.querySelectorAll("[data-top] > li > .line > .toggle");
  if (!before && seeds.length <= 3) seeds.forEach((seed) => unfolded.add(seed.href));

  addEventListener("click", (event) => {
    const control = event.target.closest(".toggle, .more");
    if (control && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      use(control);
    }
    remember();
  });
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const open = target.getAttribute("aria-expanded") === "true";
    if (target.matches(".toggle") && !event.altKey && (key === " " || key === (open ? "ArrowLeft" : "ArrowRight"))) {
      event.preventDefault();
      toggle(target);
      remember();
    }
  });

  await unfoldAgain([...tree.children]);
  if (before) scrollTo(0, before.scrolled);
}
