// Takes over the page's timers, before any of its own scripts run. They fire only when `runTimers` is called.
// So a page's time-outs never expire while it waits for a polite request, and nobody waits for its delays.

const real = {
  setTimeout: window.setTimeout.bind(window),
  requestAnimationFrame: window.requestAnimationFrame.bind(window),
  dateNow: Date.now,
  performanceNow: performance.now.bind(performance),
  MessageChannel,
  Promise,
};
const SHORTEST_POLL = 50; // In milliseconds. Apps use shorter timers merely to put work in order.
const MOST_POLLS = 5;

const timers = new Map();
const polls = new Map(); // How often each timer, known by its delay and its code, has made a request.
let now = 0;
let lastTimer = 0;
let requests = 0;

function addTimer(callback, delay, args, repeats) {
  delay = Math.max(repeats ? 4 : 1, delay | 0); // Time must pass, or a timer that sets itself again would never end.
  timers.set(++lastTimer, { callback, delay, args, repeats, due: now + delay });
  return lastTimer;
}

window.setTimeout = (callback, delay, ...args) => addTimer(callback, delay, args, false);
window.setInterval = (callback, delay, ...args) => addTimer(callback, delay, args, true);
window.requestIdleCallback = (callback) => addTimer(callback, 0, [{ didTimeout: false, timeRemaining: () => 50 }], false);
window.clearTimeout = window.clearInterval = window.cancelIdleCallback = (id) => void timers.delete(Number(id));
window.requestAnimationFrame = (callback) => real.requestAnimationFrame((time) => callback(time + now));

// The skipped time is added to every clock, since debouncing code checks that its delay has really passed.
performance.now = () => real.performanceNow() + now;
Date.now = () => real.dateNow() + now;
window.Date = Date.prototype.constructor = new Proxy(Date, {
  construct: (target, args, subclass) => Reflect.construct(target, args.length ? args : [target.now()], subclass),
});

AbortSignal.timeout = (delay) => {
  const controller = new AbortController();
  addTimer(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), delay, [], false);
  return controller.signal;
};
Object.defineProperty(XMLHttpRequest.prototype, "timeout", { get: () => 0, set() {} });

for (const [owner, name] of [[window, "fetch"], [XMLHttpRequest.prototype, "send"]]) {
  owner[name] = new Proxy(owner[name], { apply: (...call) => (requests++, Reflect.apply(...call)) });
}

function nextTask() {
  const channel = new real.MessageChannel();
  return new real.Promise((resolve) => {
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });
}

function nextTimer() {
  let first = [0, { due: Infinity }];
  for (const entry of timers) if (entry[1].due < first[1].due) first = entry;
  return first;
}

// Runs the timers that are due by that time. It stops after one that makes a request, whose answer must come first.
async function runTimers(until) {
  const before = requests;
  while (requests === before) {
    const [id, timer] = nextTimer();
    if (timer.due > until) return;
    now = timer.due;
    timer.due += timer.delay;
    const name = timer.delay >= SHORTEST_POLL && `${timer.delay} ${timer.callback}`;
    const isSpent = name && polls.get(name) >= MOST_POLLS;
    if (isSpent || !timer.repeats) timers.delete(id);
    if (isSpent) continue;
    try {
      if (typeof timer.callback === "function") timer.callback.apply(window, timer.args);
      else window.eval(timer.callback);
    } catch (error) {
      reportError(error);
    }
    await nextTask();
    if (name && requests !== before) polls.set(name, (polls.get(name) ?? 0) + 1);
  }
}
