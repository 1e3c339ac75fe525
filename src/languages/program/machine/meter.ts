// Work and memory are counted, not measured, so a replay meets a limit exactly where the first run did.

export type ProgramLimits = {
  /** Instructions. A built-in counts in proportion to its work, and a regular expression counts each move. */
  steps: number;
  /** Estimated bytes that the program allocates over its whole life. Tools' results do not count. */
  memory: number;
  /** Calls of tools and of `ask`. */
  calls: number;
};

export const PROGRAM_LIMITS: ProgramLimits = { steps: 100_000_000, memory: 256_000_000, calls: 10_000 };

/** Of nested calls, and of nested data. The host's stack must hold this many. */
const MAX_DEPTH = 600;
const MAX_CHARACTERS = 32_000_000;
const MAX_ITEMS = 5_000_000;

/** Estimated sizes in V8's heap. */
export const BYTES = { slot: 8, mark: 48, text: 40, thing: 112, entry: 96, promise: 400 };

/** Ends the program: no `catch` or `finally` of its own sees it. */
export class LimitReached {
  line: number | undefined;
  readonly message: string;

  constructor(message: string) {
    this.message = message;
  }
}

const exceeded = (most: number, what: string) =>
  new LimitReached(`it passed the limit of ${most.toLocaleString("en-US")} ${what}`);

export class Meter {
  readonly #limits: ProgramLimits;
  #steps: number;
  #bytes = 0;
  #calls = 0;
  #depth = 0;

  constructor(limits: ProgramLimits) {
    this.#limits = limits;
    this.#steps = limits.steps;
  }

  /** `steps` is a whole number. */
  spend(steps: number): void {
    this.#steps -= steps;
    if (this.#steps < 0) throw exceeded(this.#limits.steps, "steps");
  }

  /** Stops before host work that could take more steps than are left, and that cannot be interrupted. */
  afford(steps: number): void {
    if (steps > this.#steps) this.spend(steps);
  }

  allocate(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes > this.#limits.memory) throw exceeded(this.#limits.memory, "bytes of memory");
  }

  /** Pays for a new string. */
  text(length: number): void {
    this.fitText(length);
    this.allocate(BYTES.text + 2 * length);
  }

  fitText(length: number): void {
    if (length > MAX_CHARACTERS) throw exceeded(MAX_CHARACTERS, "characters in one value");
  }

  /** Pays for a new array of values that exist already. */
  items(length: number): void {
    this.fitItems(length);
    this.allocate(BYTES.thing + BYTES.slot * length);
  }

  fitItems(length: number): void {
    if (length > MAX_ITEMS) throw exceeded(MAX_ITEMS, "items in one array");
  }

  call(): void {
    if (++this.#calls > this.#limits.calls) throw exceeded(this.#limits.calls, "calls");
  }

  enter(): void {
    if (++this.#depth > MAX_DEPTH) throw exceeded(MAX_DEPTH, "levels of nesting");
  }

  leave(): void {
    this.#depth--;
  }

  nested<T>(work: () => T): T {
    this.enter();
    try {
      return work();
    } finally {
      this.leave();
    }
  }
}
