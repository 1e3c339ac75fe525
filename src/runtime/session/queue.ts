// Someone else's loop comes and goes, so a session owns its run only while a call is at the gate.

import { setTimeout as sleep } from "node:timers/promises";
import { SurefootError } from "../../core/errors.js";
import type { Journal, Ownership } from "../../core/journal.js";
import { type ExecutionOptions, never, type Stop } from "../execution/execution.js";
import { RunState } from "../execution/state.js";
import { announceRequests } from "../execution/webhook.js";
import { SessionExecution } from "./execution.js";

const POLL_MS = 25;

const UNAUDITED: Stop = {
  status: "incomplete",
  reason: "unverified",
  why: "The run has not been audited yet.",
  unaudited: true,
};

/** Runs one session's work on its run. Work that may not overlap goes one at a time, in the order given. */
export class SessionQueue {
  readonly #id: string;
  readonly #options: ExecutionOptions;
  /** Kept between executions, so that only what other processes have added is read. */
  #state: RunState | undefined;
  #open: Promise<{ execution: SessionExecution; ownership: Ownership }> | undefined;
  #closing: Promise<unknown> = Promise.resolve();
  #lastAlone: Promise<unknown> = Promise.resolve();
  readonly #atWork = new Map<Promise<unknown>, string>();

  constructor(id: string, options: ExecutionOptions) {
    this.#id = id;
    this.#options = options;
  }

  async take<T>(key: string, overlaps: boolean, work: (execution: SessionExecution) => Promise<T>): Promise<T> {
    const alone = !overlaps || [...this.#atWork.values()].includes(key);
    const turn = Promise.allSettled(alone ? this.#atWork.keys() : [this.#lastAlone]);
    this.#open ??= this.#closing.then(() => this.#acquire());
    const open = this.#open;
    const done = Promise.all([open, turn]).then(([{ execution }]) =>
      Promise.race([execution.stopped.then(never), work(execution)]),
    );
    this.#atWork.set(done, key);
    if (alone) this.#lastAlone = done;
    try {
      return await done;
    } finally {
      this.#atWork.delete(done);
      if (this.#atWork.size === 0) {
        this.#open = undefined;
        const closed = open.then(({ execution, ownership }) => this.#release(execution, ownership));
        this.#closing = closed.catch(() => {});
        await closed;
        await announceRequests((await open).execution);
      }
    }
  }

  async #acquire() {
    const { journal, limits } = this.#options;
    // The owner may be running this very call, and then its result is what this process should give.
    const ownership = await ownWithin(journal, this.#id, 2 * limits.toolSeconds);
    try {
      const known = this.#state;
      this.#state = undefined;
      const [last, ...added] = known?.length ? await journal.read(this.#id, known.length - 1) : [];
      const state = known && last ? known : RunState.of(this.#id, await journal.read(this.#id));
      for (const event of added) state.apply(event);
      return { execution: new SessionExecution(this.#id, state, ownership, this.#options), ownership };
    } catch (error) {
      await ownership.release();
      throw error;
    }
  }

  async #release(execution: SessionExecution, ownership: Ownership): Promise<void> {
    const { stop, length } = execution.state;
    try {
      await execution.close(stop || length === 0 ? undefined : (execution.paused ?? UNAUDITED));
      this.#state = execution.state;
    } finally {
      await ownership.release();
    }
  }
}

async function ownWithin(journal: Journal, id: string, seconds: number): Promise<Ownership> {
  for (const until = Date.now() + seconds * 1000; ; await sleep(POLL_MS)) {
    try {
      return await journal.own(id);
    } catch (error) {
      if (!(error instanceof SurefootError && error.code === "busy") || Date.now() > until) throw error;
    }
  }
}
