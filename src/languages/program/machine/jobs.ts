// Promises of the program's own. Their jobs run in JavaScript's order, and never by the host's timing.
import { BYTES, type Meter } from "./meter.js";
import type { Sources } from "./sources.js";
import { Thrown } from "./thrown.js";
import { innerOf, type Kind, mark, sourcesOf, Thing, type Value } from "./values.js";

export type Settled = Value | Thrown;

export class Promised extends Thing {
  /** `undefined` once it is settled. */
  waiting: ((settled: Settled) => void)[] | undefined = [];
  settled: Settled;

  get kind(): Kind {
    return "Promise";
  }
}

export function markSettled(settled: Settled, sources: Sources): Settled {
  if (!(settled instanceof Thrown)) return mark(settled, sources);
  return new Thrown(mark(settled.value, sources), settled.kind, settled.line);
}

/** What `work` returns, or what it throws that a program could catch. */
export function attempt(work: () => Value): Settled {
  try {
    return work();
  } catch (error) {
    if (error instanceof Thrown) return error;
    throw error;
  }
}

export class Jobs {
  /** Rejected promises that nothing has waited for. */
  readonly unhandled = new Set<Promised>();
  readonly #meter: Meter;
  #queue: (() => void)[] = [];

  constructor(meter: Meter) {
    this.#meter = meter;
  }

  promise(): Promised {
    this.#meter.allocate(BYTES.promise);
    return new Promised();
  }

  /** Calls `then` in a later job, once `value` has settled. What is no promise has settled already. */
  when(value: Value, then: (settled: Settled) => void): void {
    this.#meter.allocate(BYTES.promise);
    const promise = innerOf(value);
    if (!(promise instanceof Promised)) {
      this.#queue.push(() => then(value));
      return;
    }
    const pass = (settled: Settled) => then(markSettled(settled, sourcesOf(value)));
    this.unhandled.delete(promise);
    if (promise.waiting) promise.waiting.push(pass);
    else this.#queue.push(() => pass(promise.settled));
  }

  /** Settles a promise, or makes it follow another. Only the first time counts. */
  settle(promise: Promised, settled: Settled): void {
    const { waiting } = promise;
    if (!waiting) return;
    if (!(settled instanceof Thrown) && innerOf(settled) instanceof Promised) {
      this.#queue.push(() => this.when(settled, (last) => this.settle(promise, last)));
      return;
    }
    promise.waiting = undefined;
    promise.settled = settled;
    if (settled instanceof Thrown && waiting.length === 0) this.unhandled.add(promise);
    for (const then of waiting) this.#queue.push(() => then(settled));
  }

  /** Runs jobs until none is left, or until `stop` says so. */
  drain(stop: () => boolean): void {
    while (this.#queue.length > 0) {
      const jobs = this.#queue;
      this.#queue = [];
      for (const job of jobs) {
        if (stop()) return;
        job();
      }
    }
  }
}
