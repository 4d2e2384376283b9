"use strict";
// Draws the findings that pass the filters, a few at a time. Crawled text only ever becomes text nodes.

const { checks, texts } = JSON.parse(document.getElementById("data").textContent);
const folded = texts.map((text) => text.toLowerCase());
const filters = document.getElementById("filters");
const sections = [...document.querySelectorAll(".check")];
const pagesSection = document.getElementById("pages");
const number = (count) => count.toLocaleString("en");

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function link(url) {
  if (!/^https?:\/\//.test(url)) return element("span", "", url);
  return Object.assign(element("a", "", url), { href: url, target: "_blank", rel: "noreferrer" });
}

// Adds the first `count` items to the list, and a button for the next ones.
function fill(list, items, draw, count, start = 0) {
  const end = items.length - start <= count + 1 ? items.length : start + count;
  list.append(...items.slice(start, end).map(draw));
  if (end < items.length) {
    const next = Math.min(Math.max(100, count * 2), 1000);
    const left = items.length - end;
    const words = left <= next + 1 ? `Show ${number(left)} more` : `Show ${number(next)} more of ${number(left)}`;
    const more = element("li", "", element("button", "", words));
    more.firstChild.onclick = () => {
      more.remove();
      fill(list, items, draw, next, end);
    };
    list.append(more);
  }
  return list;
}

// The findings of one check, each with those of its places in which every word occurs.
function matching(section, words) {
  if (filters.severity.value && filters.severity.value !== section.dataset.severity) return [];
  const name = `${section.id} ${section.querySelector(".label").textContent}`.toLowerCase();
  const needed = words.filter((word) => !name.includes(word));
  const found = [];
  for (const row of checks[section.id]) {
    const places = [];
    for (let at = 1; at < row.length; at += 3) {
      const cells = [row[0], row[at], row[at + 1], row[at + 2]];
      if (needed.every((word) => cells.some((cell) => folded[cell].includes(word)))) {
        const [url, source, detail, text] = cells.map((cell) => texts[cell]);
        places.push({ section, url, source, detail, text });
      }
    }
    if (places.length) found.push(places);
  }
  return found;
}

const quoted = (place) => (place.text ? ` as “${place.text}”` : "");

function drawFinding(places) {
  const { url, detail } = places[0];
  const item = element("li", "", link(url), element("p", "", detail));
  const drawPlace = (place) =>
    element("li", "", "on ", link(place.source), quoted(place), place.detail === detail ? "" : `: ${place.detail}`);
  const linked = places.filter((place) => place.source);
  if (linked.length) item.append(fill(element("ul", "places"), linked, drawPlace, 3));
  return item;
}

function drawPage({ page, places }) {
  const drawPlace = ({ section, source, url, detail, ...place }) => {
    const tag = element("span", `tag ${section.dataset.severity}`, section.id);
    return element("li", "", tag, " ", ...(source ? [link(url), quoted(place), ": "] : []), detail);
  };
  return element("li", "", link(page), fill(element("ul", "places"), places, drawPlace, 5));
}

// The pages with the most errors come first.
function byPage(places) {
  const pages = new Map();
  for (const place of places) {
    const page = place.source || place.url;
    if (!pages.has(page)) pages.set(page, { page, places: [], errors: 0 });
    pages.get(page).places.push(place);
    pages.get(page).errors += place.section.dataset.severity === "error";
  }
  return [...pages.values()].sort((a, b) => b.errors - a.errors || b.places.length - a.places.length);
}

function show(section, items, draw, count) {
  section.hidden = !items.length;
  section.querySelector("h2 b").textContent = number(items.length);
  const list = section.querySelector(".findings");
  list.replaceChildren();
  fill(list, items, draw, count);
}

function update() {
  const words = filters.words.value.toLowerCase().split(/\s+/).filter(Boolean);
  const isByPage = filters.view.value === "pages";
  const found = sections.map((section) => matching(section, words));
  sections.forEach((section, at) => {
    show(section, isByPage ? [] : found[at], drawFinding, section.dataset.severity === "error" ? 10 : 5);
    const entry = document.querySelector(`nav a[href="#${section.id}"]`);
    entry.classList.toggle("unmatched", !found[at].length);
    entry.lastChild.textContent = number(found[at].length);
  });
  show(pagesSection, isByPage ? byPage(found.flat(2)) : [], drawPage, 25);
  document.getElementById("no-match").hidden = found.some((each) => each.length);
}

if (filters) {
  filters.oninput = update;
  filters.onsubmit = (event) => event.preventDefault();
  document.querySelector("nav").onclick = (event) => {
    if (event.target.closest("a.error, a.warning") && filters.view.value === "pages") {
      filters.view.value = "checks";
      update();
    }
  };
  update();
}
