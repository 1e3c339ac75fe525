import type Database from "libsql";

/** libsql's own `transaction` hides a full disk behind its failed ROLLBACK. One that only reads is `DEFERRED`. */
export function inTransaction<T>(
  database: Database.Database,
  work: () => T,
  mode: "IMMEDIATE" | "DEFERRED" = "IMMEDIATE",
): T {
  database.exec(`BEGIN ${mode}`);
  try {
    const result = work();
    database.exec("COMMIT");
    return result;
  } finally {
    if (database.inTransaction) database.exec("ROLLBACK");
  }
}

/** Moves the write-ahead log into the file and empties it. Gives false if another connection was in the way. */
export function emptyLog(database: Database.Database): boolean {
  const [{ busy }] = database.prepare("PRAGMA wal_checkpoint(TRUNCATE)").all([]) as [{ busy: number }];
  return busy === 0;
}
