// What settling.py calls within a page. It follows clock.js, and shares its variables.

const MOMENT = 20; // Milliseconds of the page's clock that may pass while it is still busy with an answer.
const MOST_RESTLESS_FRAMES = 20;
const MOST_STOPS = 30; // On one way down the page.
const MOST_DESTINATIONS = 100;

let horizon = 0;
let began = 0;
let restlessFrames = 0;
let hasChanged = false;
let onChange = () => {};

const changes = new MutationObserver(() => {
  hasChanged = true;
  onChange();
});
const watch = (root) => changes.observe(root, { childList: true, characterData: true, subtree: true });
watch(document);
Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
  apply(...call) {
    const root = Reflect.apply(...call);
    watch(root);
    return root;
  },
});

// A navigation by script is called off and noted, so that it becomes a link.
const destinations = new Set();
function goTo(address) {
  if (destinations.size < MOST_DESTINATIONS) destinations.add(new URL(address, document.baseURI).href);
  return null;
}
window.open = (address) => (address ? goTo(address) : null);
window.navigation?.addEventListener("navigate", (event) => {
  if (event.destination.sameDocument) return;
  if (!event.formData) goTo(event.destination.url);
  event.preventDefault();
});
history.back = history.forward = history.go = () => {}; // The tab's history holds other pages of the crawl.

// A page is not told that the next one replaces it, since the requests that it then makes would count as that one's.
for (const name of ["beforeunload", "pagehide", "visibilitychange", "unload"]) {
  addEventListener(name, (event) => event.stopImmediatePropagation(), true);
}

// Only a page that watches its scrolling is scrolled.
const observed = new Map(); // For each element that waits to be seen: where it was when it last was shown.
const scrollers = new Set();
let isWatching = false;
let sizeAtLastScroll = 0;
IntersectionObserver.prototype.observe = new Proxy(IntersectionObserver.prototype.observe, {
  apply(observe, observer, [target]) {
    observe.call(observer, target);
    isWatching = true;
    if (!target.matches("img, picture, video, iframe")) observed.set(target, null);
  },
});
EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
  apply(add, target, args) {
    if (args[0] === "scroll" || args[0] === "scrollend") {
      isWatching = true;
      if (target instanceof Element) scrollers.add(target);
    }
    return Reflect.apply(add, target, args);
  },
});

const loaded = new real.Promise((resolve) => document.addEventListener("readystatechange", () => {
  if (document.readyState === "complete") resolve();
}));

async function nextFrame() {
  await new real.Promise(real.requestAnimationFrame);
  await nextTask();
}

// The document and its open shadow roots.
function roots() {
  const found = [document];
  for (const root of found) {
    for (const element of root.querySelectorAll("*")) if (element.shadowRoot) found.push(element.shadowRoot);
  }
  return found;
}

// A copy of the page as it is shown: each shadow root stands in for its host's children, and each slot is filled.
function flattened() {
  const inert = document.implementation.createHTMLDocument(); // Nothing loads or runs there.
  const copies = (node) => {
    if (node instanceof HTMLSlotElement && node.getRootNode() !== document) {
      return node.assignedNodes({ flatten: true }).flatMap(copies);
    }
    const copy = inert.importNode(node, node instanceof HTMLTemplateElement);
    for (const child of (node.shadowRoot ?? node).childNodes) for (const each of copies(child)) copy.appendChild(each);
    return [copy];
  };
  return copies(document.documentElement)[0];
}

// The element and those around it that have more content than they show, such as an app's main pane.
function* scrollableAround(element) {
  for (; element; element = element.parentElement ?? element.getRootNode().host) {
    if (element.scrollHeight > element.clientHeight) yield element;
  }
}

async function scrollDown(hasScrolled) {
  const inView = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  const panes = new Set([document.scrollingElement ?? document.body, ...scrollableAround(inView), ...scrollers]);
  const scrollTo = (top) => panes.forEach((pane) => pane.scrollTo({ top, behavior: "instant" }));
  if (hasScrolled) {
    scrollTo(0); // The end of a list must leave the view, or its observer is not told that it has come back.
    await nextFrame();
  }
  let stops = 0;
  for (const [target, shownAt] of [...observed]) {
    if (shownAt === target.offsetTop) continue;
    observed.set(target, target.offsetTop);
    const box = target.getBoundingClientRect();
    if ((box.top >= innerHeight || box.bottom < 0) && stops++ < MOST_STOPS) {
      target.scrollIntoView({ behavior: "instant" });
      await nextFrame();
    }
  }
  scrollTo(1e9);
}

const api = {
  allow(milliseconds) {
    [began, horizon, restlessFrames] = [now, now + milliseconds, 0];
    polls.clear();
  },

  // Runs timers and a frame, and says whether more is to come. Time is skipped only while the network is calm.
  async step(isCalm) {
    await loaded;
    if (!isCalm) horizon = Math.max(horizon, now + MOMENT);
    // The leaps grow, so that an animation's timer takes few steps.
    const leap = Math.max(nextTimer()[1].due, 2 * now - began + MOMENT);
    await runTimers(isCalm ? Math.min(leap, horizon) : now + MOMENT);
    await nextFrame();
    const isRestless = hasChanged && restlessFrames++ < MOST_RESTLESS_FRAMES;
    hasChanged = false;
    return isRestless || nextTimer()[1].due <= horizon;
  },

  // Whether the page has a match for the selector. Without one: whether it says more than that it is loading.
  holds(selector) {
    if (selector) return roots().some((root) => root.querySelector(selector));
    const text = (root) => (root.body ? root.body.innerText : [...root.children].map((each) => each.innerText).join(""));
    return destinations.size > 0 || roots().some((root) => !/^\W*(loading\b.{0,30})?$/is.test(text(root) ?? ""));
  },

  // Waits until the document changes or a timer is set, and says whether that has happened in time.
  async changes(milliseconds) {
    const before = lastTimer;
    await new real.Promise((resolve) => real.setTimeout((onChange = resolve), milliseconds));
    return hasChanged || lastTimer !== before;
  },

  // Scrolls to the end, unless the page has not grown since that was last done. Says whether it has scrolled.
  async scroll() {
    if (!(isWatching || window.onscroll || document.onscroll || document.querySelector("[onscroll]"))) return false;
    const size = roots().reduce((sum, root) => sum + root.querySelectorAll("*").length, 0);
    if (size <= sizeAtLastScroll) return false;
    await scrollDown(sizeAtLastScroll > 0);
    sizeAtLastScroll = size;
    return true;
  },

  address: () => location.href,

  snapshot(largest) {
    // docsify links to a heading as in #/guide?id=install. Each heading is such a link itself, and would pass for a teaser.
    const anchorParameter = window.$docsify ? "id" : null;
    if (anchorParameter) for (const link of document.querySelectorAll("a.anchor[data-id]")) link.removeAttribute("href");
    const html = roots().length > 1 ? flattened() : document.documentElement;
    const markup = `<!doctype html>${html?.outerHTML ?? ""}`;
    return markup.length > largest ? null : [markup.toWellFormed(), location.href, [...destinations], anchorParameter];
  },
};
Object.defineProperty(window, "__pipecrawl", { value: Object.freeze(api) });
