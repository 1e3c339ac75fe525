import { resolve } from "node:path";
import { busy, closedJournal, type Journal, lostRun, type Ownership } from "../../core/journal.js";
import type { Lessons } from "../../core/lessons.js";
import { openDatabase } from "./database.js";
import { journalFault } from "./faults.js";
import { sqliteLessons } from "./lessons.js";
import { Runs } from "./runs.js";

/** A journal in one SQLite file, which the processes of one machine can share. The file and its folder are made. */
export function sqlite(path: string): Journal {
  const file = resolve(path);
  const owners = new Map<string, Ownership>();
  let closed = false;

  function explained<T>(work: () => T): T {
    if (closed) throw closedJournal();
    try {
      return work();
    } catch (error) {
      throw journalFault(file, error);
    }
  }

  const { database, locks } = explained(() => openDatabase(file));
  const runs = new Runs(database, file);

  function own(id: string): Ownership {
    if (!locks.take(id)) throw busy(id);
    try {
      let place = runs.placeFlags(id);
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
      forget: (id) => withLessons((all) => all.forget(id)),
    },
    own: async (id) => explained(() => own(id)),
    isOwned: async (id) => explained(() => locks.isTaken(id)),
    read: async (id, skip = 0) => explained(() => runs.read(id, skip)),
    list: async (query) => explained(() => runs.list(query)),
    remove: async (id) => explained(() => remove(id)),
    async close() {
      if (closed) return;
      closed = true;
      for (const owner of owners.values()) owner.release();
      try {
        // libsql keeps the connection until its statements are collected, so it would not fold the log in by itself.
        database.exec("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)");
      } catch {
        // The log stays, and is as good as the file.
      }
      database.close();
    },
  };
}
