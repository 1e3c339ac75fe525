import { createHash, randomUUID } from "node:crypto";
import type Database from "libsql";
import type { Lock } from "../../core/journal.js";
import type { Locks } from "./locks.js";

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS write_locks (
    name   TEXT NOT NULL,    -- a hash, since a name can be long and can quote an argument
    ticket INTEGER NOT NULL, -- higher than that of every earlier request for one of the same names
    shared INTEGER NOT NULL,
    holder TEXT NOT NULL,    -- the lock file that shows its process to be alive
    PRIMARY KEY (name, ticket)
  ) WITHOUT ROWID`;

// `:locks` is a JSON object that says of each name whether it is shared.
const QUERIES = {
  join: `INSERT INTO write_locks
         SELECT key, (SELECT coalesce(max((SELECT max(ticket) FROM write_locks WHERE name = key)), 0) + 1
                      FROM json_each(:locks)), value, :holder
         FROM json_each(:locks) RETURNING ticket`,
  ahead: `SELECT CAST(holder AS BLOB) AS holder FROM json_each(:locks) CROSS JOIN write_locks ON name = key
          WHERE ticket < :ticket AND NOT (shared AND value) LIMIT 1`,
  leave: "DELETE FROM write_locks WHERE ticket = :ticket AND name IN (SELECT key FROM json_each(:locks))",
  holders: "SELECT DISTINCT CAST(holder AS BLOB) AS holder FROM write_locks",
  evict: "DELETE FROM write_locks WHERE CAST(holder AS BLOB) = :holder",
};

/** A place in the queue for some locks. */
export type LockRequest = { locks: string; ticket: number };

/**
 * The queue for the locks of writes. A request joins it for all of its locks in one statement, and waits only for
 * earlier requests. So none starves, and no two wait for each other.
 */
export class WriteLocks {
  readonly #files: Locks;
  readonly #statements: Record<keyof typeof QUERIES, Database.Statement>;
  /** No run has this id, since an id is printable. */
  readonly #holder = `\n${randomUUID()}`;
  /** Requests whose rows a full disk or a busy file kept from being deleted. */
  readonly #ended = new Set<LockRequest>();
  #retry: NodeJS.Timeout | undefined;

  constructor(database: Database.Database, files: Locks) {
    database.exec(SCHEMA);
    const prepared = Object.entries(QUERIES).map(([name, text]) => [name, database.prepare(text)]);
    this.#statements = Object.fromEntries(prepared);
    this.#files = files;
    for (const row of this.#statements.holders.all([])) this.#evictIfDead(row);
    files.take(this.#holder);
  }

  join(wanted: readonly Lock[]): LockRequest {
    const hash = (name: string) => createHash("sha256").update(name, "utf16le").digest("base64url");
    const locks = JSON.stringify(Object.fromEntries(wanted.map(({ name, shared }) => [hash(name), shared])));
    const [row] = this.#statements.join.all({ locks, holder: this.#holder }) as { ticket: number }[];
    return { locks, ticket: row?.ticket ?? 0 };
  }

  isGranted(request: LockRequest): boolean {
    for (;;) {
      const [row] = this.#statements.ahead.all(request);
      if (!row) return true;
      if (!this.#evictIfDead(row)) return false;
    }
  }

  /** Never throws: the write is over, and its result matters more. */
  leave(request: LockRequest): void {
    this.#ended.add(request);
    clearTimeout(this.#retry);
    try {
      for (const ended of this.#ended) {
        this.#statements.leave.run(ended);
        this.#ended.delete(ended);
      }
    } catch {
      this.#retry = setTimeout(() => this.leave(request), 1000).unref();
    }
  }

  close(): void {
    clearTimeout(this.#retry);
    this.#files.release(this.#holder);
  }

  #evictIfDead(row: unknown): boolean {
    const holder = Buffer.from((row as { holder: ArrayBuffer }).holder);
    return !this.#files.isTaken(holder.toString()) && this.#statements.evict.run({ holder }).changes > 0;
  }
}
