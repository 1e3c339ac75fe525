import { resolve } from "node:path";
import { busy, closedJournal, type Journal, type Lock, lostRun, type Ownership } from "../../core/journal.js";
import type { Lessons } from "../../core/lessons.js";
import { pollUntil } from "../polling.js";
import { openDatabase } from "./database.js";
import { journalFault, notErased } from "./faults.js";
import { sqliteLessons } from "./lessons.js";
import { BUSY_TIMEOUT_MS } from "./locks.js";
import { Runs } from "./runs.js";
import { emptyLog } from "./transaction.js";
import { WriteLocks } from "./write-locks.js";

/** A journal in one SQLite file, which the processes of one machine can share. The file and its folder are made. */
export function sqlite(path: string): Journal {
  const file = resolve(path);
  const owners = new Map<string, Ownership>();
  let closed = false;
  let hasRemoved = false;

  function explained<T>(work: () => T): T {
    if (closed) throw closedJournal();
    try {
      return work();
    } catch (error) {
      throw journalFault(file, error);
    }
  }

  const { database, locks, witness } = explained(() => openDatabase(file));
  const runs = new Runs(database, file, witness);

  function own(id: string): Ownership {
    if (!locks.take(id)) throw busy(id);
    try {
      let place = runs.open(id);
      const owner: Ownership = {
        append(events, { flush, head }) {
          if (owners.get(id) !== owner) throw lostRun(id);
          place = explained(() => runs.append(place, events, flush, head));
        },
        release() {
          if (owners.get(id) !== owner) return;
          owners.delete(id);
          locks.release(id);
        },
      };
      owners.set(id, owner);
      return owner;
    } catch (error) {
      locks.release(id);
      throw error;
    }
  }

  function remove(id: string): void {
    const owner = own(id);
    try {
      runs.remove(id);
    } finally {
      owner.release();
    }
    hasRemoved = true;
  }

  /** The log keeps the old version of each page. SQLite does not wait for another process that is emptying it. */
  async function eraseLog(): Promise<void> {
    const signal = AbortSignal.timeout(BUSY_TIMEOUT_MS);
    await pollUntil(() => explained(() => emptyLog(database)), signal).catch((error) => {
      throw error === signal.reason ? notErased(file) : error;
    });
  }

  /** Deleted rows are overwritten at once, but pages that were split can hold stale copies until the file is rebuilt. */
  async function rebuild(): Promise<void> {
    explained(() => database.exec("PRAGMA temp_store = FILE; VACUUM"));
    await eraseLog();
  }

  let writeLocks: WriteLocks | undefined;
  async function lock(wanted: readonly Lock[], signal: AbortSignal): Promise<() => void> {
    signal.throwIfAborted();
    const queue = explained(() => {
      writeLocks ??= new WriteLocks(database, locks);
      return writeLocks;
    });
    const request = explained(() => queue.join(wanted));
    let left = false;
    const release = () => {
      // Its ticket may be another request's by now.
      if (!left && !closed) queue.leave(request);
      left = true;
    };
    try {
      await pollUntil(() => explained(() => queue.isGranted(request)), signal);
      return release;
    } catch (error) {
      release();
      throw error;
    }
  }

  function close(): void {
    if (closed) return;
    closed = true;
    for (const owner of owners.values()) owner.release();
    writeLocks?.close();
    try {
      // libsql keeps the connection until its statements are collected, so it would not fold the log in by itself.
      database.exec("PRAGMA busy_timeout = 0");
      if (emptyLog(database)) witness.reset();
    } catch {
      // The log stays, and is as good as the file.
    }
    witness.close();
    database.close();
  }

  // Their tables are made on first use, so that a read-only journal still opens.
  let lessons: Lessons | undefined;
  async function withLessons<T>(work: (opened: Lessons) => Promise<T>): Promise<T> {
    return explained(() => {
      lessons ??= sqliteLessons(database);
      return work(lessons);
    }).catch((error) => Promise.reject(journalFault(file, error)));
  }

  return {
    lessons: {
      put: (lesson) => withLessons((all) => all.put(lesson)),
      get: (id) => withLessons((all) => all.get(id)),
      search: (scope, goal, limit) => withLessons((all) => all.search(scope, goal, limit)),
      list: (query) => withLessons((all) => all.list(query)),
      edit: (id, change) => withLessons((all) => all.edit(id, change)),
      count: (id, helped) => withLessons((all) => all.count(id, helped)),
      async forget(id) {
        const found = await withLessons((all) => all.forget(id));
        if (found) await eraseLog();
        return found;
      },
    },
    own: async (id) => explained(() => own(id)),
    isOwned: async (id) => explained(() => locks.isTaken(id)),
    read: async (id, skip = 0) => explained(() => runs.read(id, skip)),
    list: async (query) => explained(() => runs.list(query)),
    async remove(id) {
      explained(() => remove(id));
      await eraseLog();
    },
    lock,
    async close() {
      try {
        // Once, and not for each of many runs.
        if (hasRemoved && !closed) await rebuild();
      } finally {
        close();
      }
    },
  };
}
