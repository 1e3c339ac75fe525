/** Work that pauses at each `yield`, so that the event loop gets a turn. */
export type Work<Result> = Generator<void, Result, void>;

/** Work that takes turns with other work. Each `yield` gives roughly how many numbers it has touched since the last. */
export type Effort<Result> = Generator<number, Result, void>;

/** A limit was reached. The message says which. */
export class Exhausted extends Error {}

/** Milliseconds of work between two turns of the event loop. */
const SLICE = 25;

/** The time and memory that one search may use. */
export class Budget {
  /** States whose successors have been listed. */
  expanded = 0;
  /** Greedy search: the fewest steps that seem to remain. Optimal search: a cost that no plan is below. */
  estimate: number | null = null;
  readonly #seconds: number;
  readonly #megabytes: number;
  readonly #started = Date.now();
  #sliceEnd = this.#started + SLICE;
  #bytes = 0;

  constructor(seconds: number, megabytes: number) {
    this.#seconds = seconds;
    this.#megabytes = megabytes;
  }

  get elapsed(): number {
    return (Date.now() - this.#started) / 1000;
  }

  /** Whether it is time to yield. Throws once the time is up. */
  isDue(): boolean {
    const now = Date.now();
    if (now - this.#started > this.#seconds * 1000) throw new Exhausted(`No answer within ${this.#seconds} s.`);
    return now >= this.#sliceEnd;
  }

  resume(): void {
    this.#sliceEnd = Date.now() + SLICE;
  }

  /** Accounts for memory that is about to be taken. */
  take(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes > this.#megabytes * 2 ** 20) throw new Exhausted(`No answer within ${this.#megabytes} MB.`);
  }

  /** Whether work that the search can do without may take so much more. Two thirds of the memory are kept from it. */
  canSpare(bytes: number): boolean {
    return 3 * (this.#bytes + bytes) < this.#megabytes * 2 ** 20;
  }

  /** A copy of `array` with room for at least `length` numbers. */
  grown<Numbers extends Int32Array | Float64Array>(array: Numbers, length: number): Numbers {
    const size = Math.max(length, array.length * 2);
    this.take((size - array.length) * array.BYTES_PER_ELEMENT);
    const larger = new (array.constructor as new (size: number) => Numbers)(size);
    larger.set(array);
    return larger;
  }
}
