// Someone else's loop comes and goes, so a session owns its run only while a call is at the gate.

import { setTimeout as sleep } from "node:timers/promises";
import { SurefootError } from "../../core/errors.js";
import type { Journal, Ownership } from "../../core/journal.js";
import { type ExecutionOptions, never, type Stop } from "../execution/execution.js";
import { OwnedRun } from "../execution/owned-run.js";
import type { CachedRun } from "../execution/run-cache.js";
import type { RunState } from "../execution/state.js";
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
  /** Kept here too, since a long session can outgrow the cache. */
  #cached: CachedRun<RunState> | undefined;
  #open: Promise<{ execution: SessionExecution; run: OwnedRun }> | undefined;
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
        const closed = open.then(({ execution, run }) => this.#release(execution, run));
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
    const run = await OwnedRun.read(journal, this.#id, ownership, this.#cached);
    this.#cached = run.cached;
    return { execution: new SessionExecution(this.#id, run.state, run, this.#options), run };
  }

  async #release(execution: SessionExecution, run: OwnedRun): Promise<void> {
    const { stop, length } = execution.state;
    try {
      await execution.close(stop || length === 0 ? undefined : (execution.paused ?? UNAUDITED));
    } finally {
      // Only a sub-agent that has not finished is replayed.
      await run.release(!(execution.hasLentValues && execution.state.calls.open.size > 0));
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
