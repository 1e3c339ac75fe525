import { createHash } from "node:crypto";
import { accessSync, constants, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { codeOf } from "./faults.js";
import { makeFile, makeFolder } from "./permissions.js";

export const BUSY_TIMEOUT_MS = 10_000;

/**
 * One lock for each run: an open write transaction on an empty file. The system lets it go when its process dies, so
 * there is no lease to wait out.
 */
export class Locks {
  readonly #folder: string;
  readonly #mode: number;
  /** A handle that is collected lets its lock go, so each stays referenced here. */
  readonly #held = new Map<string, Database.Database>();

  constructor(folder: string, mode: number) {
    this.#folder = folder;
    this.#mode = mode;
  }

  /** Gives whether the run was free. */
  take(id: string): boolean {
    return this.inTurn(() => {
      const file = this.#fileOf(id);
      makeFile(file, this.#mode);
      const handle = tryLock(file);
      if (handle) this.#held.set(id, handle);
      return handle !== undefined;
    });
  }

  release(id: string): void {
    const handle = this.#held.get(id);
    if (!handle) return;
    this.#held.delete(id);
    handle.close();
    try {
      this.isTaken(id);
    } catch {
      // The run is free. Only its empty file is left, and the next look sweeps it.
    }
  }

  /** Also sweeps away the file of a lock that nobody holds. */
  isTaken(id: string): boolean {
    if (this.#held.has(id)) return true;
    const file = this.#fileOf(id);
    if (!existsSync(file)) return false;
    return this.inTurn(() => {
      if (!existsSync(file)) return false;
      const handle = tryLock(file);
      if (!handle) return true;
      handle.close();
      rmSync(file, { force: true });
      return false;
    });
  }

  /**
   * Processes take turns at the lock files. Otherwise a mere look at a lock could turn away its rightful taker, and two
   * owners could hold a deleted file and its successor.
   */
  inTurn<T>(work: () => T): T {
    const file = join(this.#folder, "turn");
    makeFolder(this.#folder, this.#mode);
    makeFile(file, this.#mode);
    const turn = lock(file, BUSY_TIMEOUT_MS);
    try {
      return work();
    } finally {
      turn.close();
    }
  }

  #fileOf(id: string): string {
    return join(this.#folder, createHash("sha256").update(id).digest("hex").slice(0, 32));
  }
}

function lock(file: string, timeout: number): Database.Database {
  // On a file that it may only read, SQLite begins the transaction all the same, and locks nothing.
  accessSync(file, constants.W_OK);
  const handle = new Database(file, { timeout });
  try {
    // No prepared statement here: one would keep the connection, and so the lock, alive after `close`.
    handle.exec("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE");
    return handle;
  } catch (error) {
    handle.close();
    throw error;
  }
}

function tryLock(file: string): Database.Database | undefined {
  try {
    return lock(file, 0);
  } catch (error) {
    if (codeOf(error).startsWith("SQLITE_BUSY")) return undefined;
    throw error;
  }
}
