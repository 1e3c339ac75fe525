import { randomUUID } from "node:crypto";
import { SurefootError } from "../../core/errors.js";
import type { JournalEvent } from "../../core/events.js";
import { busy, closedJournal, type Journal, lostRun, type Ownership, searchWords } from "../../core/journal.js";
import { Database } from "./database.js";
import { postgresLessons } from "./lessons.js";
import { Presence } from "./presence.js";
import { WriteLocks } from "./write-locks.js";

/** A shared lock can be had only when the owner's exclusive one is gone, and is in no other asker's way. */
const FREE = "(run.owner IS NULL OR pg_try_advisory_xact_lock_shared(run.owner))";

const OWN = {
  name: "own",
  text: `INSERT INTO surefoot_runs AS run (id, fence, owner) VALUES ($1, $2, $3)
         ON CONFLICT (id) DO UPDATE SET fence = $2, owner = $3 WHERE ${FREE} RETURNING total`,
};

// The update locks the run's row, so an append and a takeover cannot cross. If an answer was lost and the statement
// comes again, it finds its own total and its own batch, and changes nothing. $10 lists the connections
// that must still be there, because they hold the locks of the write that is about to start.
const APPEND = {
  name: "append",
  text: `WITH fenced AS (
           UPDATE surefoot_runs
           SET total = $4, status = coalesce($6, status), updated = coalesce($7, updated),
               words = coalesce($8, words), head = coalesce($9, head)
           WHERE id = $1 AND fence = $2 AND total IN ($3, $4)
             AND NOT EXISTS (SELECT FROM unnest($10::bigint[]) AS key WHERE pg_try_advisory_xact_lock_shared(key))
           RETURNING id
         ), added AS (
           INSERT INTO surefoot_batches SELECT id, $4, $5 FROM fenced WHERE $3 <> $4 ON CONFLICT DO NOTHING
         )
         SELECT FROM fenced`,
};

const RELEASE = {
  name: "release",
  text: `WITH unused AS (DELETE FROM surefoot_runs WHERE id = $1 AND fence = $2 AND total = 0 AND head IS NULL)
         UPDATE surefoot_runs SET owner = NULL, fence = NULL
         WHERE id = $1 AND fence = $2 AND (total > 0 OR head IS NOT NULL)`,
};

const IS_OWNED = { name: "is-owned", text: `SELECT NOT ${FREE} AS owned FROM surefoot_runs run WHERE id = $1` };
const REMOVE = { name: "remove", text: "DELETE FROM surefoot_runs WHERE id = $1 AND fence = $2" };

const READ = {
  name: "read",
  // The run's own total comes last, as a batch of no events, so that a missing end is noticed like any other hole.
  text: `SELECT total, events FROM surefoot_batches WHERE run = $1 AND total > $2
         UNION ALL SELECT total, NULL FROM surefoot_runs WHERE id = $1 AND total > $2 ORDER BY total, events NULLS LAST`,
};

const LIST = {
  name: "list",
  text: `SELECT head FROM surefoot_runs
         WHERE updated < $1 AND status = coalesce($2, status) AND strpos(words, $3) > 0
         ORDER BY (status = 'paused') DESC, updated DESC, id LIMIT $4 OFFSET $5`,
};

export type PostgresOptions = {
  /** How long a frozen or cut-off process keeps its runs. One that dies loses them at once. The default is 10. */
  silenceSeconds?: number;
};

/** A journal in PostgreSQL 14 or later, which many machines can share. It connects, and makes its tables, on first use. */
export function postgres(url: string, { silenceSeconds = 10 }: PostgresOptions = {}): Journal {
  if (!(silenceSeconds >= 0.1 && silenceSeconds <= 3600)) {
    throw new SurefootError("config", `silenceSeconds must be from 0.1 to 3600, not ${silenceSeconds}.`);
  }
  const database = new Database(url);
  /** Runs by fence, whose release an outage swallowed. They would look owned for as long as this process lives. */
  const unreleased = new Map<string, string>();
  const presence = new Presence(database, silenceSeconds * 1000, () => {
    for (const [fence, id] of unreleased) void release(id, fence);
  });
  const writeLocks = new WriteLocks(database, presence);
  let closed = false;

  async function release(id: string, fence: string): Promise<void> {
    unreleased.delete(fence);
    await database.query(RELEASE, [id, fence]).catch(() => unreleased.set(fence, id));
  }

  async function take(id: string, fence: string): Promise<number> {
    if (closed) throw closedJournal();
    await presence.show().catch((error) => Promise.reject(database.explain(error)));
    const { rows } = await database.query<{ total: number }>(OWN, [id, fence, presence.lock]).catch((error) => {
      unreleased.set(fence, id); // It may have been taken all the same.
      throw error;
    });
    if (!rows[0]) throw busy(id);
    return rows[0].total;
  }

  async function own(id: string): Promise<Ownership> {
    const fence = randomUUID();
    let total = await take(id, fence);
    let failure: unknown;
    return {
      // Every append waits for the server's disk, so `flush` only marks the intent of a write.
      async append(events, { flush, head }) {
        if (failure) throw failure;
        const listed = head
          ? [head.status, head.updated, searchWords(head), JSON.stringify(head)]
          : Array(4).fill(null);
        const sessions = flush ? writeLocks.sessionsOf(id) : [];
        const values = [id, fence, total, total + events.length, JSON.stringify(events), ...listed, sessions];
        try {
          const { rowCount } = await database.query(APPEND, values, { patient: true });
          if (rowCount === 0) throw sessions.length > 0 ? lostLocks(id) : lostRun(id);
          total += events.length;
        } catch (error) {
          // The batch may have landed, so only a new owner knows where the next one goes.
          failure = error;
          throw error;
        }
      },
      release: () => release(id, fence),
    };
  }

  return {
    lessons: postgresLessons(database),
    own,
    isOwned: async (id) => (await database.query(IS_OWNED, [id])).rows[0]?.owned ?? false,
    async read(id, skip = 0) {
      const events: JournalEvent[] = [];
      for (const row of (await database.query<{ total: number; events: string | null }>(READ, [id, skip])).rows) {
        const batch: JournalEvent[] = JSON.parse(row.events ?? "[]");
        const wanted = row.total - skip - events.length;
        if (wanted > batch.length) {
          throw new SurefootError("journal", `The run "${id}" has lost events. Restore the database from a backup.`);
        }
        for (const event of batch.slice(-wanted)) events.push(event);
      }
      return events;
    },
    async list({ search = "", status, before = Number.POSITIVE_INFINITY, limit, offset = 0 }) {
      const words = search.toLowerCase().replaceAll("\0", " ");
      const { rows } = await database.query(LIST, [before, status, words, limit, offset]);
      return rows.map(({ head }) => JSON.parse(head));
    },
    async remove(id) {
      const fence = randomUUID();
      await take(id, fence);
      await database.query(REMOVE, [id, fence]).catch((error) => {
        unreleased.set(fence, id);
        throw error;
      });
    },
    lock: (locks, signal, run) => writeLocks.lock(locks, signal, run),
    async close() {
      closed = true;
      await Promise.all([presence.end(), database.close()]);
    },
  };
}

function lostLocks(id: string): SurefootError {
  return new SurefootError(
    "busy",
    `The run "${id}" lost its locks with its connection to PostgreSQL, so its next write did not start. Resume the run.`,
  );
}
