import type { Journal } from "../core/journal.js";
import { notFound } from "../runtime/execution/runs.js";
import { RunHistory } from "./history.js";

/** Keeps the runs that were looked at last, so that following one reads each of its events only once. */
export class Reader {
  readonly #journal: Journal;
  readonly #maxKept: number;
  readonly #kept = new Map<string, Promise<RunHistory | undefined>>();

  constructor(journal: Journal, maxKept = 8) {
    this.#journal = journal;
    this.#maxKept = maxKept;
  }

  read(id: string): Promise<RunHistory> {
    // One after another, or two requests would both add the same events.
    const reading = Promise.resolve(this.#kept.get(id)).then((known) => this.#catchUp(id, known));
    this.#kept.delete(id);
    this.#kept.set(
      id,
      reading.catch(() => undefined),
    );
    for (const oldest of [...this.#kept.keys()].slice(0, -this.#maxKept)) this.#kept.delete(oldest);
    return reading;
  }

  forget(id: string): void {
    this.#kept.delete(id);
  }

  async #catchUp(id: string, known: RunHistory | undefined): Promise<RunHistory> {
    // Asked first, so that a run which ends in between is seen to have ended.
    const owned = await this.#journal.isOwned(id);
    if (!known) {
      const events = await this.#journal.read(id);
      if (events.length === 0) throw notFound(id);
      return Object.assign(new RunHistory(id, events), { owned });
    }
    const [again, ...fresh] = await this.#journal.read(id, known.events.length - 1);
    // The run was pruned, and its id may have been used again.
    if (again?.at !== known.events.at(-1)?.at) return this.#catchUp(id, undefined);
    for (const event of fresh) known.add(event);
    return Object.assign(known, { owned });
  }
}
