// Keeps what was made of a run's events, so that the next turn of a conversation reads only those that are new.
import type { JournalEvent } from "../../core/events.js";

const MAX_RUNS = 1000;
const MAX_CHARACTERS = 32_000_000;

/** How to make a `T` of a run's events. */
export type Fold<T> = {
  read(id: string, skip: number): Promise<JournalEvent[]>;
  start(id: string, events: JournalEvent[]): T;
  add(made: T, event: JournalEvent): void;
};

/** What was made of a run's first `length` events. */
export class CachedRun<T> {
  readonly value: T;
  length = 0;
  characters = 0;
  /** Whether it is in use, or was never given back and so may be ahead of the journal. */
  isTaken = true;
  /** The last of those events, as JSON. */
  last = "";

  constructor(value: T) {
    this.value = value;
  }

  /** Notes that `value` now has these events too. */
  count(events: readonly JournalEvent[]): void {
    if (events.length === 0) return;
    this.length += events.length;
    this.characters += sizeOf(events);
    this.last = JSON.stringify(events.at(-1));
  }
}

/** The runs that were used last. Each has one user at a time, who gives it back only if all went well. */
export class RunCache<T> {
  readonly #fold: Fold<T>;
  readonly #runs = new Map<string, { run: CachedRun<T>; characters: number }>();
  #characters = 0;

  constructor(fold: Fold<T>) {
    this.#fold = fold;
  }

  /** The run as the journal has it now. `own` is one that the caller has kept, in case it is too large to stay here. */
  async take(id: string, own?: CachedRun<T>): Promise<CachedRun<T>> {
    const { read, start } = this.#fold;
    const known = this.#remove(id) ?? own;
    if (known && !known.isTaken) {
      known.isTaken = true;
      const [last, ...added] = await read(id, known.length - 1);
      // Otherwise the run was pruned, and its id may have been used again.
      if (JSON.stringify(last) === known.last && this.#extend(known, added)) return known;
    }
    const events = await read(id, 0);
    const run = new CachedRun(start(id, events));
    run.count(events);
    return run;
  }

  giveBack(id: string, run: CachedRun<T>): void {
    this.#remove(id);
    if (run.length === 0) return;
    run.isTaken = false;
    if (run.characters > MAX_CHARACTERS) return;
    this.#runs.set(id, { run, characters: run.characters });
    this.#characters += run.characters;
    for (const oldest of this.#runs.keys()) {
      if (this.#runs.size <= MAX_RUNS && this.#characters <= MAX_CHARACTERS) break;
      this.#remove(oldest);
    }
  }

  /** An event that does not fit is left for a full read to report. */
  #extend(run: CachedRun<T>, events: JournalEvent[]): boolean {
    try {
      for (const event of events) this.#fold.add(run.value, event);
    } catch {
      return false;
    }
    run.count(events);
    return true;
  }

  #remove(id: string): CachedRun<T> | undefined {
    const { run, characters = 0 } = this.#runs.get(id) ?? {};
    this.#runs.delete(id);
    this.#characters -= characters;
    return run;
  }
}

/** About the length of a value's JSON, without making it. */
function sizeOf(value: unknown): number {
  if (typeof value === "string") return value.length + 8;
  if (typeof value !== "object" || value === null) return 8;
  let size = 8;
  for (const part of Object.values(value)) size += sizeOf(part);
  return size;
}
