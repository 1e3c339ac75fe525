import type { JournalEvent } from "../../core/events.js";
import type { Journal, Ownership } from "../../core/journal.js";
import { type CachedRun, RunCache } from "./run-cache.js";
import { RunState } from "./state.js";

const caches = new WeakMap<Journal, RunCache<RunState>>();

/** A run that this process owns, with its state. The state is kept for the next owner if the journal has all of it. */
export class OwnedRun implements Ownership {
  readonly cached: CachedRun<RunState>;
  readonly #id: string;
  readonly #cache: RunCache<RunState>;
  readonly #ownership: Ownership;
  /** Most runs end in their first execution, so a new one is not worth keeping. */
  readonly #isNew: boolean;

  private constructor(id: string, ownership: Ownership, cache: RunCache<RunState>, cached: CachedRun<RunState>) {
    this.#id = id;
    this.#ownership = ownership;
    this.#cache = cache;
    this.cached = cached;
    this.#isNew = cached.length === 0;
  }

  /** Releases `ownership` if the run cannot be read. */
  static async read(journal: Journal, id: string, ownership: Ownership, own?: CachedRun<RunState>): Promise<OwnedRun> {
    const cache = caches.get(journal) ?? createCache(journal);
    caches.set(journal, cache);
    try {
      return new OwnedRun(id, ownership, cache, await cache.take(id, own));
    } catch (error) {
      await ownership.release();
      throw error;
    }
  }

  get state(): RunState {
    return this.cached.value;
  }

  append(events: readonly JournalEvent[], options: Parameters<Ownership["append"]>[1]): void | Promise<void> {
    const writing = this.#ownership.append(events, options);
    if (this.#isNew) return writing;
    return writing ? writing.then(() => this.cached.count(events)) : this.cached.count(events);
  }

  /** `isSound` says that nothing but events has changed the state, and that no work still uses it. */
  release(isSound = false): void | Promise<void> {
    if (isSound && this.cached.length === this.state.length) this.#cache.giveBack(this.#id, this.cached);
    return this.#ownership.release();
  }
}

function createCache(journal: Journal): RunCache<RunState> {
  return new RunCache({
    read: (id, skip) => journal.read(id, skip),
    start: RunState.of,
    add: (state, event) => state.apply(event),
  });
}
