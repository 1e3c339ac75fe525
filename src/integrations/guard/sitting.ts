// An app's loop comes and goes, so its run is owned only while a call is at the gate.
import { setTimeout as sleep } from "node:timers/promises";
import { SurefootError } from "../../core/errors.js";
import type { Journal, Ownership } from "../../core/journal.js";
import { Execution, type ExecutionOptions, never, type Stop } from "../../runtime/execution/execution.js";
import { RunState } from "../../runtime/execution/state.js";

const POLL_MS = 25;

/** The execution that the calls of one step share. A call that has to wait goes back to the app, and stops no other. */
export class Sitting extends Execution {
  readonly #waiters = new Map<string, () => void>();

  /** What `work` gives, or `undefined` as soon as the call with this key has to wait for a person. */
  async unlessWaiting<T>(key: string, work: () => Promise<T>): Promise<T | undefined> {
    const waits = new Promise<undefined>((resolve) => this.#waiters.set(key, () => resolve(undefined)));
    try {
      return await Promise.race([work(), waits]);
    } finally {
      this.#waiters.delete(key);
    }
  }

  override pause(request: string): Promise<never> {
    this.#waiters.get(request.slice(0, request.lastIndexOf("/")))?.();
    return never();
  }

  /** The run as paused, if anything waits for a person. */
  get paused(): Stop | undefined {
    const { requests, decisions, calls } = this.state;
    const waiting = [...requests.values()].filter(
      ({ key, kind }) => !decisions.has(key) && (kind === "uncertain" || !calls.get(key.replace(/\/approval$/, ""))),
    );
    const first = waiting.find(({ kind }) => kind === "uncertain") ?? waiting[0];
    return first && { status: "paused", reason: first.kind, pending: waiting.map(({ id }) => id) };
  }
}

const UNAUDITED: Stop = { status: "incomplete", reason: "unverified", why: "The app has not audited this run yet." };

/** Seats one guard's work on its run. Plain reads overlap, and all else goes one at a time in the order given. */
export class Seats {
  readonly #id: string;
  readonly #options: ExecutionOptions;
  /** Kept between sittings, so that only what other processes have added is read. */
  #state: RunState | undefined;
  #open: Promise<{ sitting: Sitting; ownership: Ownership }> | undefined;
  #closing: Promise<unknown> = Promise.resolve();
  #lastAlone: Promise<unknown> = Promise.resolve();
  readonly #atWork = new Map<Promise<unknown>, string>();

  constructor(id: string, options: ExecutionOptions) {
    this.#id = id;
    this.#options = options;
  }

  async take<T>(key: string, overlaps: boolean, work: (sitting: Sitting) => Promise<T>): Promise<T> {
    const alone = !overlaps || [...this.#atWork.values()].includes(key);
    const turn = Promise.allSettled(alone ? this.#atWork.keys() : [this.#lastAlone]);
    this.#open ??= this.#closing.then(() => this.#sitDown());
    const open = this.#open;
    const done = Promise.all([open, turn]).then(([{ sitting }]) =>
      Promise.race([sitting.stopped.then(never), work(sitting)]),
    );
    this.#atWork.set(done, key);
    if (alone) this.#lastAlone = done;
    try {
      return await done;
    } finally {
      this.#atWork.delete(done);
      if (this.#atWork.size === 0) {
        this.#open = undefined;
        const closed = open.then(({ sitting, ownership }) => this.#standUp(sitting, ownership));
        this.#closing = closed.catch(() => {});
        await closed;
      }
    }
  }

  async #sitDown() {
    const { journal, limits } = this.#options;
    // The owner may be running this very call, and then its result is what this process should give.
    const ownership = await ownWithin(journal, this.#id, 2 * limits.toolSeconds);
    try {
      const known = this.#state;
      this.#state = undefined;
      const [last, ...added] = known?.length ? await journal.read(this.#id, known.length - 1) : [];
      const state = known && last ? known : RunState.of(this.#id, await journal.read(this.#id));
      for (const event of added) state.apply(event);
      return { sitting: new Sitting(this.#id, state, ownership, this.#options), ownership };
    } catch (error) {
      await ownership.release();
      throw error;
    }
  }

  async #standUp(sitting: Sitting, ownership: Ownership): Promise<void> {
    const { stop, length } = sitting.state;
    try {
      await sitting.close(stop || length === 0 ? undefined : (sitting.paused ?? UNAUDITED));
      this.#state = sitting.state;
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
