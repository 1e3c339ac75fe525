import { crc32 } from "node:zlib";
import type Database from "libsql";
import type { JournalEvent } from "../../core/events.js";
import { type RunHead, type RunQuery, searchWords } from "../../core/journal.js";
import { parseJson } from "../../core/json.js";
import { inTransaction } from "./database.js";
import { damaged } from "./faults.js";

/** Where a run's next batch goes. A run has no number until its first append. */
export type Place = { id: string; number: number | undefined; total: number };

// Text is read as bytes, because libsql aborts the process on the invalid UTF-8 that a damaged file can hold.
// Rows are read with `all`, because a statement whose `get` has failed once fails for ever.
const QUERIES = {
  place: `SELECT number, (SELECT coalesce(max(total), 0) FROM batches WHERE run = number) AS total
          FROM runs WHERE id = ?`,
  addRun: "INSERT INTO runs (id) VALUES (?)",
  addBatch: "INSERT INTO batches (run, total, checksum, events) VALUES (?, ?, ?, ?)",
  setHead: "UPDATE runs SET status = ?, paused = ?, updated = ?, words = ?, head = ? WHERE number = ?",
  batches: `SELECT total, checksum, CAST(events AS BLOB) AS bytes FROM batches
            WHERE run = (SELECT number FROM runs WHERE id = ?) AND total > ? ORDER BY total`,
  heads: `SELECT CAST(head AS BLOB) AS bytes FROM runs
          WHERE updated < :before AND (:status = '' OR status = :status) AND (:search = '' OR instr(words, :search))
          ORDER BY paused DESC, updated DESC, id LIMIT :limit OFFSET :offset`,
  removeBatches: "DELETE FROM batches WHERE run = (SELECT number FROM runs WHERE id = ?)",
  removeRun: "DELETE FROM runs WHERE id = ?",
};

/** The tables of runs. An append is one row however many events it holds, which keeps a step cheap and small. */
export class Runs {
  readonly #database: Database.Database;
  readonly #file: string;
  readonly #statements: Partial<Record<keyof typeof QUERIES, Database.Statement>> = {};
  #flushing = false;

  constructor(database: Database.Database, file: string) {
    this.#database = database;
    this.#file = file;
  }

  placeFlags(id: string): Place {
    const [row] = this.#query("place").all([id]) as Omit<Place, "id">[];
    return { id, number: row?.number, total: row?.total ?? 0 };
  }

  /** Gives the place after these events. */
  append(place: Place, events: readonly JournalEvent[], flush: boolean, head: RunHead | undefined): Place {
    if (flush !== this.#flushing) {
      // A WAL commit survives a kill as it is. FULL also syncs the log, and with it every earlier commit.
      this.#database.exec(`PRAGMA synchronous = ${flush ? "FULL" : "NORMAL"}`);
      this.#flushing = flush;
    }
    const write = (): Place => {
      const number = place.number ?? Number(this.#query("addRun").run([place.id]).lastInsertRowid);
      const total = place.total + events.length;
      if (events.length > 0) {
        const text = JSON.stringify(events);
        this.#query("addBatch").run([number, total, crc32(text), text]);
      }
      if (head) {
        const paused = Number(head.status === "paused");
        this.#query("setHead").run([
          head.status,
          paused,
          head.updated,
          searchWords(head),
          JSON.stringify(head),
          number,
        ]);
      }
      return { id: place.id, number, total };
    };
    return head || place.number === undefined ? inTransaction(this.#database, write) : write();
  }

  read(id: string, skip: number): JournalEvent[] {
    const rows = this.#query("batches").all([id, skip]) as { total: number; checksum: number; bytes: ArrayBuffer }[];
    const events: JournalEvent[] = [];
    for (const { total, checksum, bytes } of rows) {
      const text = Buffer.from(bytes);
      const batch: JournalEvent[] = crc32(text) === checksum ? JSON.parse(text.toString()) : [];
      const wanted = total - skip - events.length;
      // To replay around a hole could repeat a write.
      if (wanted > batch.length) throw damaged(this.#file, `the run "${id}" has lost event ${total - wanted + 1}`);
      for (const event of batch.slice(batch.length - wanted)) events.push(event);
    }
    return events;
  }

  list({ search = "", status, before = Number.POSITIVE_INFINITY, limit, offset = 0 }: RunQuery): RunHead[] {
    const query = { search: search.toLowerCase(), status: status ?? "", before, limit, offset };
    return (this.#query("heads").all(query) as { bytes: ArrayBuffer }[]).map(({ bytes }) => {
      const head = parseJson(Buffer.from(bytes).toString());
      if (!head) throw damaged(this.#file, "its list of runs cannot be read");
      return head as RunHead;
    });
  }

  remove(id: string): void {
    inTransaction(this.#database, () => {
      this.#query("removeBatches").run([id]);
      this.#query("removeRun").run([id]);
    });
  }

  #query(name: keyof typeof QUERIES): Database.Statement {
    this.#statements[name] ??= this.#database.prepare(QUERIES[name]);
    return this.#statements[name];
  }
}
