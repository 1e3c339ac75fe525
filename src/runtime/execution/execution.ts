import type { Approvals } from "../../core/approvals.js";
import { SurefootError } from "../../core/errors.js";
import type { Entry, EventOf, JournalEvent, RunEvent } from "../../core/events.js";
import type { Journal, Ownership } from "../../core/journal.js";
import type { Limits } from "../../core/limits.js";
import type { Trace } from "../../core/trace.js";
import { Slots } from "./slots.js";
import type { RunState } from "./state.js";

export type Stop = Omit<EventOf<"stop">, "type" | "at">;

/** How long calls in flight get to end after an abort, so that a write's result can still be recorded. */
const GRACE_MS = 1000;

/** What a strategy gets in place of a result once the run waits or stops: it simply goes no further. */
export function never(): Promise<never> {
  return new Promise(() => {});
}

export type ExecutionOptions = {
  journal: Journal;
  limits: Limits;
  onEvent?: (event: RunEvent) => void;
  trace?: Trace;
  approvals?: Approvals;
  /** Whether every write waits for approval, whatever its contract says, and a sub-agent's too. */
  askEveryWrite?: boolean;
};

/** One owner's work on a run, from taking it until it stops. It appends to the journal and knows what is in flight. */
export class Execution {
  readonly id: string;
  readonly state: RunState;
  readonly options: ExecutionOptions;
  /** Settles when the run has to stop and nothing is in flight. It rejects if the run cannot go on at all. */
  readonly stopped: Promise<Stop>;
  readonly callSlots: Slots;
  readonly modelSlots: Slots;
  /** Each of these ends something in flight. They are kept here because a listener on a signal costs more. */
  readonly onAbort = new Set<() => void>();
  /** Each of these releases locks that are still held when the execution ends. */
  readonly onClose = new Set<() => void | Promise<void>>();
  /** The keys of the writes that this execution is waiting for. Any other write with no result is in doubt. */
  readonly writesInFlight = new Set<string>();
  /** The keys of the requests that it raised, until the webhook is told of them. */
  readonly raised: string[] = [];
  modelCallsInFlight = 0;
  /** Whether a strategy was given a recorded object. It may have changed it, so a replay has to read the journal. */
  hasLentValues = false;
  readonly #ownership: Ownership;
  readonly #aborter = new AbortController();
  readonly #waiting = new Set<string>();
  #resolve!: (stop: Stop) => void;
  #reject!: (error: unknown) => void;
  #halted: Stop | undefined;
  #closed = false;
  #inFlight = 0;
  #tracked = 0;
  #whenIdle: (() => void)[] = [];
  #unwritten: JournalEvent[] = [];
  /** The append that is under way, or the one that failed. */
  #writing: Promise<void> | undefined;
  #headIsStale = true;
  #look: NodeJS.Immediate | undefined;
  #grace: NodeJS.Timeout | undefined;
  #serial: number;

  constructor(id: string, state: RunState, ownership: Ownership, options: ExecutionOptions) {
    this.id = id;
    this.state = state;
    this.options = options;
    this.#ownership = ownership;
    this.#serial = state.length;
    this.callSlots = new Slots(options.limits.parallel);
    this.modelSlots = new Slots(options.limits.parallel);
    this.stopped = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    // Whoever drives the run may start to wait only after it has failed.
    this.stopped.catch(() => {});
  }

  /** Whether nothing new may start. */
  get halted(): boolean {
    return this.#closed || this.#halted !== undefined;
  }

  /** Whether the journal's appends take time, as they do over a network. */
  get isRemote(): boolean {
    return this.#writing !== undefined;
  }

  get signal(): AbortSignal {
    return this.#aborter.signal;
  }

  /** A number that no execution of this run has recorded, for effects that are never replayed. */
  serial(): number {
    return ++this.#serial;
  }

  /** Adds an entry. It is written with the next commit, or as soon as the process has a moment. */
  append(entry: Entry): void {
    if (this.#closed) return;
    const event = entry as JournalEvent;
    event.at = Date.now();
    this.state.apply(event);
    this.#unwritten.push(event);
    this.#lookSoon();
    this.announce(event);
  }

  announce(event: RunEvent): void {
    try {
      this.options.onEvent?.(event);
    } catch (error) {
      this.fail(error);
    }
  }

  /**
   * Puts all entries so far in the journal, and gives a promise if that takes time. If they cannot be written, the run
   * fails and the promise never resolves.
   */
  commit(flush = false): Promise<void> | undefined {
    return this.#write(flush)?.catch((error) => this.fail(error));
  }

  /** Keeps the run from pausing while `work` goes on. `work` must not itself wait for a user. */
  async track<T>(work: PromiseLike<T> | T): Promise<T> {
    this.#tracked += 1;
    try {
      return await work;
    } finally {
      if (--this.#tracked === 0) this.#lookSoon();
    }
  }

  /** Brackets a call or a model call. Only these hold up a run that has halted: all other work can be done again. */
  enter(): void {
    this.#inFlight += 1;
  }

  leave(): void {
    if (--this.#inFlight === 0) this.#lookSoon();
  }

  /** Resolves when nothing is in flight. */
  idle(): Promise<void> {
    this.#lookSoon();
    return new Promise((resolve) => this.#whenIdle.push(resolve));
  }

  /** Leaves the caller waiting for a user. The run pauses once all else has gone as far as it can. */
  pause(request: string): Promise<never> {
    this.#waiting.add(request);
    this.#lookSoon();
    return never();
  }

  /** Starts nothing more, and stops when what is in flight has ended. */
  halt(stop: Stop): Promise<never> {
    this.#halted ??= stop;
    this.#lookSoon();
    return never();
  }

  /** As `halt`, but what is in flight is told to end now. */
  abort(stop: Stop): void {
    this.#halted = stop;
    this.#grace ??= setTimeout(() => this.#resolve(stop), GRACE_MS);
    this.#abortAll();
    this.#lookSoon();
  }

  /** Ends the execution with an error that no strategy can catch. */
  fail(error: unknown): Promise<never> {
    this.#halted ??= { status: "incomplete", reason: "interrupted" };
    this.#reject(error);
    return never();
  }

  /** The strategy no longer does what the journal recorded under `key`. */
  diverge(key: string, recorded: string, replayed: string): Promise<never> {
    const what = `The run "${this.id}" recorded ${recorded} at ${key}, but now comes to ${replayed}.`;
    const advice = "Its strategy, plan or tools have changed. Put them back, or cancel the run and start a new one.";
    return this.fail(new SurefootError("replay", `${what} ${advice}`));
  }

  /** Writes what is left, with the stop if there is one. Nothing can be appended after this. */
  async close(stop?: Stop): Promise<void> {
    if (stop) this.append({ type: "stop", ...stop });
    this.#closed = true;
    this.#headIsStale = true;
    clearImmediate(this.#look);
    clearTimeout(this.#grace);
    if (this.#inFlight + this.#tracked > 0) this.#abortAll();
    try {
      await this.#write(false);
    } finally {
      if (this.onClose.size > 0) await Promise.allSettled([...this.onClose].map(async (release) => release()));
    }
  }

  #abortAll(): void {
    this.#aborter.abort();
    for (const end of this.onAbort) end();
  }

  /** After one append has failed none is tried, so the journal never has a gap. */
  #write(flush: boolean): Promise<void> | undefined {
    if (this.#unwritten.length === 0) return this.#writing;
    const events = this.#unwritten;
    const head = this.#headIsStale ? this.state.toHead(this.id) : undefined;
    this.#unwritten = [];
    this.#headIsStale = false;
    const append = () => this.#ownership.append(events, { flush, head });
    try {
      this.#writing = this.#writing ? this.#writing.then(append) : (append() ?? undefined);
    } catch (error) {
      this.#writing = Promise.reject(error);
    }
    return this.#writing;
  }

  /** Waits a turn of the event loop, by which time every strategy that could go on has done so. */
  #lookSoon(): void {
    if (this.#closed) return;
    this.#look ??= setImmediate(() => {
      this.#look = undefined;
      if (this.#unwritten.length > 0) void this.commit();
      if (this.#inFlight > 0) return;
      if (this.#halted) this.#resolve(this.#halted);
      else if (this.#tracked > 0) return;
      else if (this.#whenIdle.length > 0) this.#wake();
      else if (this.#waiting.size > 0) this.#resolve(this.#paused());
    });
  }

  #wake(): void {
    for (const wake of this.#whenIdle.splice(0)) wake();
    this.#lookSoon();
  }

  #paused(): Stop {
    const requests = [...this.#waiting].flatMap((key) => this.state.requests.get(key) ?? []);
    const first = requests.find(({ kind }) => kind === "uncertain") ?? requests[0];
    return { status: "paused", reason: first?.kind ?? "approval", pending: requests.map(({ id }) => id) };
  }
}
