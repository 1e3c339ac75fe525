import { SurefootError } from "./errors.js";
import { JOURNAL_VERSION, type JournalEvent } from "./events.js";
import type { Lessons } from "./lessons.js";
import type { Reason, Status } from "./outcome.js";

/** A run's line in a list. It is derived from the events, and rewritten whenever the run starts or stops. */
export type RunHead = {
  id: string;
  goal: string;
  status: Status;
  reason: Reason | null;
  /** A session that is between calls. It is `unverified` only because nobody has asked for an audit. */
  unaudited?: true;
  tokens: number;
  /** Milliseconds since 1970. */
  started: number;
  updated: number;
};

export type RunQuery = {
  /** Text that the id or the goal holds. */
  search?: string;
  status?: Status;
  /** Only runs last updated before this time. */
  before?: number;
  limit: number;
  offset?: number;
};

/** The right to append to one run. */
export interface Ownership {
  /**
   * Appends all of the events or none. With `flush` they survive a power cut. Calls never overlap.
   * Throws `busy` once the run was released, or has passed to another owner.
   */
  append(events: readonly JournalEvent[], options: { flush: boolean; head?: RunHead }): void | Promise<void>;
  release(): void | Promise<void>;
}

/** Holders of a shared lock overlap. Any other holder is alone. */
export type Lock = { name: string; shared: boolean };

/** Where runs are kept. Every method throws a `SurefootError` that names the cause. */
export interface Journal {
  readonly lessons: Lessons;
  /** Takes the run, which need not exist yet. Throws `busy` while another owner is alive. */
  own(id: string): Promise<Ownership>;
  isOwned(id: string): Promise<boolean>;
  /** The run's events in order, without the first `skip`. An unknown run has none. */
  read(id: string, skip?: number): Promise<JournalEvent[]>;
  /** Paused runs first, then the most recently updated. */
  list(query: RunQuery): Promise<RunHead[]>;
  /** Throws `busy` while the run has an owner. */
  remove(id: string): Promise<void>;
  /**
   * Takes all of the locks or none, against every other process on this journal, and gives the function that releases
   * them. They come sorted by name, each name once. It waits until `signal` aborts, and then throws. No lock outlives
   * its process. Without this method, writes take turns only among the runs that share this very object.
   *
   * A journal that can lose locks while their process lives must then refuse the appends of `run` that have `flush`,
   * so that no write starts on a check that no longer holds.
   */
  lock?(locks: readonly Lock[], signal: AbortSignal, run?: string): Promise<() => void | Promise<void>>;
  close(): Promise<void>;
}

export function busy(id: string): SurefootError {
  return new SurefootError(
    "busy",
    `The run "${id}" is being carried on elsewhere. Wait for it to stop, or stop it there.`,
  );
}

export function lostRun(id: string): SurefootError {
  return new SurefootError("busy", `This process no longer owns the run "${id}", so it recorded nothing more.`);
}

export function closedJournal(): SurefootError {
  return new SurefootError("journal", "The journal was closed. Open it again to use it.");
}

export function newerJournal(where: string, version: number): SurefootError {
  return new SurefootError(
    "journal",
    `The journal ${where} has format ${version}, and this Surefoot reads up to ${JOURNAL_VERSION}. Upgrade Surefoot.`,
  );
}

/** The text in which a query's `search`, in lower case, is looked for. */
export function searchWords({ id, goal }: RunHead): string {
  return `${id}\n${goal}`.toLowerCase().replaceAll("\0", " ");
}

export function inListOrder(a: RunHead, b: RunHead): number {
  return (
    Number(b.status === "paused") - Number(a.status === "paused") || b.updated - a.updated || (a.id < b.id ? -1 : 1)
  );
}
