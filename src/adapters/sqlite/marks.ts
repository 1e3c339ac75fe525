import type Database from "libsql";
import { damaged } from "./faults.js";
import { inTransaction } from "./transaction.js";

// The first release does not know these tables. The trigger keeps them right when it removes a run.
export const MARKS = `
  CREATE TABLE marks (
    id    TEXT PRIMARY KEY,
    run   INTEGER NOT NULL,
    total INTEGER NOT NULL -- the run has at least this many events
  ) WITHOUT ROWID;
  CREATE TRIGGER unmark AFTER DELETE ON runs BEGIN DELETE FROM marks WHERE id = old.id; END;
  CREATE TABLE flushes (count INTEGER NOT NULL);
  INSERT INTO flushes VALUES (0);
  INSERT INTO marks SELECT id, number, (SELECT coalesce(max(total), 0) FROM batches WHERE run = number) FROM runs;`;

/**
 * A mark is a second record that a run exists, and of how far it came. It shares no page with the first, so damage that
 * hides a run or its last write leaves the two at odds.
 */
export function hasMarks(database: Database.Database): boolean {
  return database.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'marks'").all([]).length > 0;
}

/** Marks the runs of a journal from the first release, unless it is damaged already. */
export function addMarks(database: Database.Database, file: string): void {
  const faults = database.prepare("SELECT 1 FROM pragma_integrity_check(?) WHERE integrity_check <> 'ok'");
  if (["runs", "batches"].some((table) => faults.all([table]).length > 0)) {
    throw damaged(file, "its runs and their index differ");
  }
  inTransaction(database, () => hasMarks(database) || database.exec(MARKS));
}

export function countFlushes(database: Database.Database): number {
  if (!hasMarks(database)) return 0;
  const [row] = database.prepare("SELECT CAST(count AS INTEGER) AS count FROM flushes").all([]) as { count: number }[];
  return row?.count ?? 0;
}
