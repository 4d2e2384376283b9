// Every view works as plain links and forms. This adds live updates and unfolds the tree in place,
// by fetching the same pages and taking parts of them.
"use strict";

const NOT_READY = 202;
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

async function load(address) {
  const notice = document.getElementById("offline");
  for (;;) {
    const response = await fetch(address).catch(() => null);
    const text = await response?.text().catch(() => null);
    notice.hidden = Boolean(text);
    if (!text) return null;
    if (response.status !== NOT_READY) return new DOMParser().parseFromString(text, "text/html");
  }
}

function updatePart(part, fresh) {
  const selection = getSelection();
  const inUse = part.querySelector("details[open]") || (!selection.isCollapsed && selection.containsNode(part, true));
  if (inUse || part.innerHTML === fresh.innerHTML) return;
  const controls = () => [...part.querySelectorAll("a, button, summary")];
  const focused = controls().indexOf(document.activeElement);
  part.replaceChildren(...fresh.childNodes);
  controls()[focused]?.focus({ preventScroll: true });
}

async function poll() {
  let pause = document.querySelector("[data-working]") ? 0 : 1000;
  let pressed = false; // A link that is replaced between press and release loses the click.
  for (const type of ["pointerdown", "pointerup", "pointercancel"]) {
    addEventListener(type, (event) => (pressed = type === "pointerdown" && event.button === 0));
  }
  while (document.querySelector("[data-poll]")) {
    await sleep(pause);
    const began = performance.now();
    const page = document.hidden ? null : await load(location.href);
    // Slow answers are requested less often, so that the console leaves the CPU to a large crawl.
    pause = Math.max(1000, 4 * (performance.now() - began));
    if (!page || pressed) continue;
    const parts = [...document.querySelectorAll("[data-live]")];
    const sameView = !document.querySelector("[data-working]") && parts.every((part) => page.getElementById(part.id));
    if (sameView) parts.forEach((part) => updatePart(part, page.getElementById(part.id)));
    else if (!document.querySelector("main textarea")) document.querySelector("main").replaceWith(page.querySelector("main"));
    document.title = page.title;
    openTop();
  }
}

function remark(text) {
  return Object.assign(document.createElement("li"), { className: "remark", textContent: text });
}

async function linesAt(address) {
  const list = (await load(address))?.querySelector(".tree");
  return list && [...list.children];
}

async function toggle(control) {
  const item = control.closest("li");
  const open = control.getAttribute("aria-expanded") === "false";
  control.setAttribute("aria-expanded", open);
  let list = item.querySelector(":scope > ul");
  if (list) list.hidden = !open;
  if (!open || list?.dataset.asked) return;
  list ??= item.appendChild(document.createElement("ul"));
  list.dataset.asked = "yes";
  list.replaceChildren(remark("Following the links…"));
  const lines = await linesAt(control.href);
  if (!lines) delete list.dataset.asked;
  list.replaceChildren(...(lines ?? [remark("This branch could not be loaded. Close it and open it to try again.")]));
}

async function showMore(control) {
  const lines = await linesAt(control.href);
  if (!lines || !control.isConnected) return;
  control.closest("li").replaceWith(...lines);
  lines[0].querySelector("a")?.focus();
}

function openTop() {
  const seeds = document.querySelectorAll("[data-top] > li > .line > .toggle");
  if (seeds.length <= 3) seeds.forEach(toggle);
}

addEventListener("click", (event) => {
  const control = event.target.closest(".toggle, .more");
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
  if (!control || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  (control.matches(".toggle") ? toggle : showMore)(control);
});

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (target.matches(".toggle") && !event.altKey) {
    const open = target.getAttribute("aria-expanded") === "true";
    if (key === " " || key === (open ? "ArrowLeft" : "ArrowRight")) {
      event.preventDefault();
      toggle(target);
    }
  } else if (target.id === "query" && key === "Enter" && (event.ctrlKey || event.metaKey)) {
    target.form.requestSubmit();
  } else if (key === "Escape") {
    document.querySelector(".menu[open]")?.removeAttribute("open");
  }
});

// Starting takes a moment, and a second press would be refused as a second crawl.
for (const form of document.querySelectorAll("form[data-busy]")) {
  const button = form.querySelector("button");
  const ready = { disabled: false, textContent: button.textContent };
  form.addEventListener("submit", () => Object.assign(button, { disabled: true, textContent: form.dataset.busy }));
  addEventListener("pageshow", () => Object.assign(button, ready));
}

openTop();
poll();
