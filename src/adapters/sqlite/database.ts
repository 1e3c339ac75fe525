import { accessSync, constants, existsSync, mkdirSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import Database from "libsql";
import { SurefootError } from "../../core/errors.js";
import { JOURNAL_VERSION } from "../../core/events.js";
import { newerJournal } from "../../core/journal.js";
import { BUSY_TIMEOUT_MS, Locks } from "./locks.js";

/** "Sure" in ASCII. It tells our file from another program's database. */
const APPLICATION_ID = 0x53757265;

const SCHEMA = `
  CREATE TABLE runs (
    number  INTEGER PRIMARY KEY,
    id      TEXT NOT NULL UNIQUE,
    status  TEXT,
    paused  INTEGER,
    updated INTEGER,
    words   TEXT, -- the id and the goal in lower case: SQLite itself folds only ASCII
    head    TEXT  -- JSON
  );
  CREATE INDEX runs_in_order ON runs (paused DESC, updated DESC, id);
  CREATE TABLE batches (
    run      INTEGER NOT NULL,
    total    INTEGER NOT NULL, -- how many events the run has, with these
    checksum INTEGER NOT NULL,
    events   TEXT NOT NULL,    -- a JSON array
    PRIMARY KEY (run, total)
  );
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${JOURNAL_VERSION};`;

/** Opens the journal's file, and makes it if it is new. A file that is not ours is left as it was. */
export function openDatabase(file: string): { database: Database.Database; locks: Locks } {
  mkdirSync(dirname(file), { recursive: true });
  // libsql does not say why a file will not open.
  accessSync(existsSync(file) ? file : dirname(file), constants.R_OK);
  const database = new Database(file, { timeout: BUSY_TIMEOUT_MS });
  try {
    // Every name of the file must lead to the same locks.
    const locks = new Locks(`${realpathSync(file)}-locks`);
    if (isNew(database, file)) {
      // In turn, since SQLite does not wait for a rival while it changes to WAL.
      locks.inTurn(() => {
        if (!isNew(database, file)) return;
        database.exec("PRAGMA journal_mode = WAL");
        inTransaction(database, () => database.exec(SCHEMA));
      });
    }
    // On macOS only `fullfsync` gets past the drive's cache.
    database.exec("PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 8000000");
    return { database, locks };
  } catch (error) {
    database.close();
    throw error;
  }
}

function isNew(database: Database.Database, file: string): boolean {
  const [{ application, version, tables }] = database
    .prepare(
      `SELECT application_id AS application, user_version AS version, (SELECT count(*) FROM sqlite_schema) AS tables
       FROM pragma_application_id, pragma_user_version`,
    )
    .all() as [{ application: number; version: number; tables: number }];
  if (application === 0 && tables === 0) return true;
  if (application !== APPLICATION_ID) {
    throw new SurefootError("journal", `${file} is another program's database. Give the journal a file of its own.`);
  }
  if (version > JOURNAL_VERSION) throw newerJournal(file, version);
  return false;
}

/** libsql's own `transaction` hides a full disk behind its failed ROLLBACK. */
export function inTransaction<T>(database: Database.Database, work: () => T): T {
  database.exec("BEGIN IMMEDIATE");
  try {
    const result = work();
    database.exec("COMMIT");
    return result;
  } finally {
    if (database.inTransaction) database.exec("ROLLBACK");
  }
}
