import { setTimeout as sleep } from "node:timers/promises";

const BUSY_MILLISECONDS = 3000;
const DRAIN_MILLISECONDS = 2000;
/** Several times as long as the CLI and the app wait between their tries to take a run. */
const BREAK_MILLISECONDS = 100;

/** Whoever decides a request has to take the run. Calls that keep overlapping would never let it go, so they take breaks. */
export class Breaks {
  hasRequests = false;
  readonly #atWork = new Set<Promise<unknown>>();
  #busySince = 0;
  #lastEnded = 0;
  #current: Promise<void> | undefined;

  async track<T>(work: Promise<T>): Promise<T> {
    this.#atWork.add(work);
    try {
      return await work;
    } finally {
      this.#atWork.delete(work);
      this.#lastEnded = Date.now();
    }
  }

  /** What a new call must wait for, if anything. */
  next(): Promise<void> | undefined {
    const now = Date.now();
    if (this.#atWork.size === 0 && now - this.#lastEnded > BREAK_MILLISECONDS) this.#busySince = now;
    if (this.hasRequests && now - this.#busySince > BUSY_MILLISECONDS) this.#current ??= this.#take();
    return this.#current;
  }

  async #take(): Promise<void> {
    await Promise.race([Promise.allSettled(this.#atWork), sleep(DRAIN_MILLISECONDS, null, { ref: false })]);
    await sleep(BREAK_MILLISECONDS);
    [this.#busySince, this.#current] = [Date.now(), undefined];
  }
}
