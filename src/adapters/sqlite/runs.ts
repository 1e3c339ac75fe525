import { existsSync } from "node:fs";
import { crc32 } from "node:zlib";
import type Database from "libsql";
import type { JournalEvent } from "../../core/events.js";
import { type RunHead, type RunQuery, searchWords } from "../../core/journal.js";
import { parseJson } from "../../core/json.js";
import { damaged } from "./faults.js";
import { addMarks, hasMarks } from "./marks.js";
import { inTransaction } from "./transaction.js";
import type { Witness } from "./witness.js";

/** Where a run's next batch goes. A run has no number until its first append. */
export type Place = { id: string; number: number | undefined; total: number };

// Text is read as bytes, because libsql aborts the process on the invalid UTF-8 that a damaged file can hold.
// Rows are read with `all`, because a statement whose `get` has failed once fails for ever.
const QUERIES = {
  place: `SELECT CAST(number AS INTEGER) AS number,
                 (SELECT CAST(max(total) AS INTEGER) FROM batches WHERE run = number) AS total
          FROM runs WHERE id = ?`,
  mark: "SELECT CAST(run AS INTEGER) AS run, CAST(total AS INTEGER) AS total FROM marks WHERE id = ?",
  setMark: "INSERT OR REPLACE INTO marks (id, run, total) VALUES (?, ?, ?)",
  countFlush: "UPDATE flushes SET count = count + 1 RETURNING count",
  addRun: "INSERT INTO runs (id) VALUES (?)",
  addBatch: "INSERT INTO batches (run, total, checksum, events) VALUES (?, ?, ?, ?)",
  setHead: "UPDATE runs SET status = ?, paused = ?, updated = ?, words = ?, head = ? WHERE number = ?",
  // A damaged index can lead to the row of another batch, so the row itself must say whose it is.
  batches: `SELECT CAST(entry.total AS INTEGER) AS total, CAST(batch.events AS BLOB) AS bytes,
                   iif(batch.run = entry.run AND batch.total = entry.total, batch.checksum + 0, NULL) AS checksum
            FROM batches AS entry CROSS JOIN batches AS batch ON batch.rowid = entry.rowid
            WHERE entry.run = ? AND entry.total > ? ORDER BY entry.total`,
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
  readonly #witness: Witness;
  #flushing = false;
  #marked = false;

  constructor(database: Database.Database, file: string, witness: Witness) {
    this.#database = database;
    this.#file = file;
    this.#witness = witness;
  }

  /** Where the run's next batch goes. Only its owner may ask. */
  open(id: string): Place {
    if (!this.#hasMarks()) addMarks(this.#database, this.#file);
    if (!existsSync(this.#witness.file)) this.#witness.write(0);
    return this.#find(id);
  }

  /** Gives the place after these events. */
  append(place: Place, events: readonly JournalEvent[], flush: boolean, head: RunHead | undefined): Place {
    if (flush !== this.#flushing) {
      // A WAL commit survives a kill as it is. FULL also syncs the log, and with it every earlier commit.
      this.#database.exec(`PRAGMA synchronous = ${flush ? "FULL" : "NORMAL"}`);
      this.#flushing = flush;
    }
    // Events after the last mark are those that a power cut could also take, and none of them starts a write.
    const marks = flush || head !== undefined || place.number === undefined;
    let flushes: number | undefined;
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
      if (marks) this.#query("setMark").run([place.id, number, total]);
      if (flush) flushes = (this.#query("countFlush").all([]) as { count: number }[])[0]?.count;
      return { id: place.id, number, total };
    };
    const next = marks ? inTransaction(this.#database, write) : write();
    if (flushes !== undefined) this.#witness.write(flushes);
    return next;
  }

  read(id: string, skip: number): JournalEvent[] {
    return inTransaction(this.#database, () => this.#readFrom(this.#find(id), skip), "DEFERRED");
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

  #find(id: string): Place {
    const [row] = this.#query("place").all([id]) as { number: number; total: number | null }[];
    const [mark] = (this.#hasMarks() ? this.#query("mark").all([id]) : []) as { run: number; total: number }[];
    const total = row?.total ?? 0;
    if (mark && mark.run !== row?.number) throw damaged(this.#file, `the run "${id}" cannot be found`);
    if (mark && mark.total > total) throw this.#lost(id, total);
    return { id, number: row?.number, total };
  }

  /** To replay around a hole, or to stop short of the end, could repeat a write. */
  #readFrom({ id, number, total: end }: Place, skip: number): JournalEvent[] {
    if (number === undefined || end <= skip) return [];
    type Row = { total: number; checksum: number | null; bytes: ArrayBuffer | null };
    const events: JournalEvent[] = [];
    for (const { total, checksum, bytes } of this.#query("batches").all([number, skip]) as Row[]) {
      const text = bytes && Buffer.from(bytes);
      const batch: JournalEvent[] = text && crc32(text) === checksum ? JSON.parse(text.toString()) : [];
      const wanted = total - skip - events.length;
      if (wanted < 1 || wanted > batch.length) throw this.#lost(id, skip + events.length);
      for (const event of batch.slice(-wanted)) events.push(event);
    }
    if (skip + events.length !== end) throw this.#lost(id, skip + events.length);
    return events;
  }

  #lost(id: string, sound: number): Error {
    return damaged(this.#file, `the run "${id}" has lost event ${sound + 1}`);
  }

  #hasMarks(): boolean {
    this.#marked ||= hasMarks(this.#database);
    return this.#marked;
  }

  #query(name: keyof typeof QUERIES): Database.Statement {
    this.#statements[name] ??= this.#database.prepare(QUERIES[name]);
    return this.#statements[name];
  }
}
