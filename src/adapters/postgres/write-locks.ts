import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Lock } from "../../core/journal.js";
import { pollUntil } from "../polling.js";
import type { Database } from "./database.js";
import { isOutage } from "./faults.js";
import type { Presence } from "./presence.js";
import type { Session } from "./session.js";

const TABLE = { name: "table", text: "SELECT 'surefoot_runs'::regclass::oid AS oid" };

// Nothing here blocks, so one connection serves any number of runs that wait.
const TRY = {
  name: "try-lock",
  text: `SELECT CASE WHEN NOT pg_try_advisory_xact_lock_shared($3) THEN false
                     WHEN $2 THEN pg_try_advisory_lock_shared($1) ELSE pg_try_advisory_lock($1) END AS taken`,
};

const UNLOCK = {
  name: "unlock",
  text: `SELECT CASE WHEN shared THEN pg_advisory_unlock_shared(key) ELSE pg_advisory_unlock(key) END
         FROM unnest($1::bigint[], $2::boolean[]) AS held (key, shared)`,
};

type Advisory = { key: string; shared: boolean };

/** The advisory locks that one request has on one connection. */
type Hold = { session: Session; locks: Advisory[] };

/**
 * The locks of writes, as advisory locks on the connection that shows the process to be alive. So whoever loses their
 * runs loses their locks at the same moment. They are taken in the order given, so no two requests wait for each other.
 */
export class WriteLocks {
  readonly #database: Database;
  readonly #presence: Presence;
  /** A connection never conflicts with itself, so what it holds or is asking for is kept here too. */
  readonly #holders = new WeakMap<Session, Map<string, Set<Advisory>>>();
  readonly #byRun = new Map<string | undefined, Set<Hold>>();
  #table: number | undefined;

  constructor(database: Database, presence: Presence) {
    this.#database = database;
    this.#presence = presence;
  }

  /** The keys of the connections on which the run was given locks that it has not released. */
  sessionsOf(run: string): string[] {
    const holds = [...(this.#byRun.get(run) ?? []), ...(this.#byRun.get(undefined) ?? [])];
    return [...new Set(holds.map(({ session }) => session.key))];
  }

  async lock(locks: readonly Lock[], signal: AbortSignal, run?: string): Promise<() => Promise<void>> {
    const hold = await unlessAborted(this.#takeThroughOutages(locks, signal), signal, (late) => this.#unlock(late));
    const holds = this.#byRun.get(run) ?? new Set();
    this.#byRun.set(run, holds.add(hold));
    return async () => {
      if (!holds.delete(hold)) return;
      if (holds.size === 0) this.#byRun.delete(run);
      await this.#unlock(hold);
    };
  }

  async #takeThroughOutages(locks: readonly Lock[], signal: AbortSignal): Promise<Hold> {
    this.#table ??= (await this.#database.query(TABLE, [], { patient: true })).rows[0]?.oid;
    for (; ; await sleep(250, undefined, { signal })) {
      let hold: Hold | undefined;
      try {
        hold = { session: await this.#presence.show(), locks: [] };
        for (const lock of locks) await this.#take(hold, lock, signal);
        return hold;
      } catch (error) {
        if (hold) await this.#unlock(hold);
        if (!isOutage(error)) throw this.#database.explain(error);
      }
    }
  }

  /** Whoever waits takes the lock's turn, which keeps newcomers out. Or a busy process could keep the lock for ever. */
  async #take(hold: Hold, { name, shared }: Lock, signal: AbortSignal): Promise<void> {
    // Advisory locks belong to the whole database, in which each schema can hold a journal.
    const hash = createHash("sha256").update(`${this.#table} ${name}`, "utf16le").digest();
    const [key, turn] = [String(hash.readBigInt64BE(0)), String(hash.readBigInt64BE(8))];
    if (await this.#try(hold, { key, shared }, turn)) return;
    const waiting: Hold = { session: hold.session, locks: [] };
    try {
      await pollUntil(() => this.#try(waiting, { key: turn, shared: false }), signal);
      await pollUntil(() => this.#try(hold, { key, shared }), signal);
    } finally {
      await this.#unlock(waiting);
    }
  }

  async #try({ session, locks }: Hold, lock: Advisory, turn?: string): Promise<boolean> {
    if (!session.isOpen) throw new Error("The connection was lost.");
    const holders = this.#holders.get(session) ?? new Map<string, Set<Advisory>>();
    this.#holders.set(session, holders);
    const ours = holders.get(lock.key) ?? new Set();
    const [other] = ours;
    if ((turn && holders.has(turn)) || (other && !(other.shared && lock.shared))) return false;
    holders.set(lock.key, ours.add(lock));
    let taken = false;
    try {
      taken = (await session.query(TRY, [lock.key, lock.shared, turn])).rows[0].taken;
      return taken;
    } finally {
      if (taken) locks.push(lock);
      else this.#forget(session, lock);
    }
  }

  /** Never throws. A connection that cannot release its locks is ended, which does. */
  async #unlock({ session, locks }: Hold): Promise<void> {
    if (locks.length === 0) return;
    const unlocked = session.query(UNLOCK, [locks.map(({ key }) => key), locks.map(({ shared }) => shared)]);
    for (const lock of locks) this.#forget(session, lock);
    await unlocked.catch(() => void session.end());
  }

  #forget(session: Session, lock: Advisory): void {
    const holders = this.#holders.get(session);
    const ours = holders?.get(lock.key);
    ours?.delete(lock);
    if (ours?.size === 0) holders?.delete(lock.key);
  }
}

/** A server that does not answer must not hold up an abort. What `work` gives too late goes to `discard`. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal, discard: (late: T) => unknown): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort, { once: true });
    work
      .then((value) => (signal.aborted ? discard(value) : resolve(value)), reject)
      .finally(() => signal.removeEventListener("abort", abort));
  });
}
