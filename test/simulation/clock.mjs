// Virtual time. It jumps to the next timer whenever the process has nothing else to do, so no scenario really waits.
import { syncBuiltinESMExports } from "node:module";
import timerPromises from "node:timers/promises";

const START = Date.UTC(2030, 0, 1);
const timers = new Set();
let now = START;
let onStall;

class Timer {
  constructor(fire, ms = 0, ...args) {
    this.fire = () => fire(...args);
    this.ms = ms;
    this.refresh();
  }

  refresh() {
    this.due = now + this.ms;
    timers.add(this);
    return this;
  }

  ref = () => this;
  unref = () => this;
}

export function sleep(ms, value, { signal } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      timers.delete(timer);
      reject(signal.reason);
    };
    const timer = new Timer(() => {
      signal?.removeEventListener("abort", abort);
      resolve(value);
    }, ms);
    signal?.addEventListener("abort", abort, { once: true });
  });
}

function advance() {
  const next = [...timers].reduce((first, timer) => (first && first.due <= timer.due ? first : timer), undefined);
  if (!next) return onStall && setImmediate(onStall);
  timers.delete(next);
  now = next.due;
  setImmediate(next.fire);
}

/** Replaces this process's timers for good, so the simulation needs a process of its own. */
export function startVirtualTime() {
  globalThis.setTimeout = (...args) => new Timer(...args);
  globalThis.clearTimeout = (timer) => timers.delete(timer);
  timerPromises.setTimeout = sleep;
  Date.now = () => now;
  syncBuiltinESMExports();
  process.on("beforeExit", advance);
}

/** Does `work` from the start of time. It throws if the work waits for something that can never come. */
export async function fromTimeZero(work) {
  now = START;
  const stalled = new Promise((_, reject) => {
    onStall = () => reject(new Error("The run waits for ever."));
  });
  try {
    return await Promise.race([work(), stalled]);
  } finally {
    onStall = undefined;
    timers.clear();
  }
}
