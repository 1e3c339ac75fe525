import type { JournalEvent } from "./events.js";
import { busy, type Journal, type RunHead } from "./journal.js";

/** A long-lived process must not grow for ever, so finished runs beyond this many are forgotten, oldest first. */
const MOST_FINISHED_RUNS = 10_000;

/** A journal that lasts as long as the process. */
export function memory(): Journal {
  const runs = new Map<string, { events: JournalEvent[]; head?: RunHead }>();
  const owned = new Set<string>();
  const finished = new Set<string>();

  function release(id: string): void {
    owned.delete(id);
    const head = runs.get(id)?.head;
    if (head && head.status !== "paused") finished.add(id);
    for (const oldest of finished) {
      if (finished.size <= MOST_FINISHED_RUNS) break;
      finished.delete(oldest);
      runs.delete(oldest);
    }
  }

  return {
    async own(id) {
      if (owned.has(id)) throw busy(id);
      owned.add(id);
      finished.delete(id);
      const run = runs.get(id) ?? { events: [] };
      return {
        append(events, { head }) {
          for (const event of events) run.events.push(event);
          if (head) runs.set(id, Object.assign(run, { head }));
        },
        release: () => release(id),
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
        .filter(({ id, goal }) => id.toLowerCase().includes(wanted) || goal.toLowerCase().includes(wanted))
        .sort((a, b) => Number(b.status === "paused") - Number(a.status === "paused") || b.updated - a.updated)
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
