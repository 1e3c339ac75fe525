import type { JournalEvent } from "./events.js";
import { busy, inListOrder, type Journal, lostRun, type RunHead, searchWords } from "./journal.js";
import { memoryLessons } from "./memory-lessons.js";

/** A long-lived process must not grow for ever, so finished runs beyond this many are forgotten, oldest first. */
const MAX_FINISHED_RUNS = 10_000;

/** A journal that lasts as long as the process. */
export function memory(): Journal {
  const runs = new Map<string, { events: JournalEvent[]; head?: RunHead }>();
  const owned = new Set<string>();
  const finished = new Set<string>();

  function release(id: string): void {
    owned.delete(id);
    const run = runs.get(id);
    if (run && run.head?.status !== "paused") finished.add(id);
    for (const oldest of finished) {
      if (finished.size <= MAX_FINISHED_RUNS) break;
      finished.delete(oldest);
      runs.delete(oldest);
    }
  }

  return {
    lessons: memoryLessons(),
    async own(id) {
      if (owned.has(id)) throw busy(id);
      owned.add(id);
      finished.delete(id);
      const run = runs.get(id) ?? { events: [] };
      let released = false;
      return {
        append(events, { head }) {
          if (released) throw lostRun(id);
          for (const event of events) run.events.push(event);
          if (head) run.head = head;
          runs.set(id, run);
        },
        release() {
          if (!released) release(id);
          released = true;
        },
      };
    },
    isOwned: async (id) => owned.has(id),
    // A copy, as any other journal would give, so that a reader cannot change the past.
    read: async (id, skip = 0) => structuredClone(runs.get(id)?.events.slice(skip) ?? []),
    async list({ search = "", status, before = Number.POSITIVE_INFINITY, limit, offset = 0 }) {
      const wanted = search.toLowerCase();
      return [...runs.values()]
        .flatMap(({ head }) => head ?? [])
        .filter((head) => (status ?? head.status) === head.status && head.updated < before)
        .filter((head) => searchWords(head).includes(wanted))
        .sort(inListOrder)
        .slice(offset, offset + limit);
    },
    async remove(id) {
      if (owned.has(id)) throw busy(id);
      runs.delete(id);
      finished.delete(id);
    },
    async close() {},
  };
}
