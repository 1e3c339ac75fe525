import { accessSync, constants, existsSync, realpathSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import Database from "libsql";
import { SurefootError } from "../../core/errors.js";
import { JOURNAL_VERSION } from "../../core/events.js";
import { newerJournal } from "../../core/journal.js";
import { damaged, lostWrites } from "./faults.js";
import { BUSY_TIMEOUT_MS, Locks } from "./locks.js";
import { countFlushes, MARKS } from "./marks.js";
import { makeFile, makeFolder, OWNER_ONLY } from "./permissions.js";
import { emptyLog, inTransaction } from "./transaction.js";
import { Witness } from "./witness.js";
import { hidesCommits } from "./write-ahead-log.js";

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
  ${MARKS}
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${JOURNAL_VERSION};`;

// On macOS only `fullfsync` gets past the drive's cache.
const SETTINGS = `PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 8000000;
  PRAGMA secure_delete = ON`;

const witnessOf = (file: string) => join(`${file}-locks`, "flushes");

/** Opens the journal's file, and makes it if it is new. A file that is not ours is left as it was. */
export function openDatabase(file: string): { database: Database.Database; locks: Locks; witness: Witness } {
  if (!existsSync(file)) {
    makeFolder(dirname(file), OWNER_ONLY);
    // It speaks of a journal that was moved aside.
    rmSync(witnessOf(file), { force: true });
    makeFile(file, OWNER_ONLY);
  }
  // libsql does not say why a file will not open.
  accessSync(file, constants.R_OK);
  // Every name of the file must lead to the same locks. They get the file's permissions, as SQLite's own files do.
  const real = realpathSync(file);
  const { mode, size } = statSync(real);
  const locks = new Locks(`${real}-locks`, (mode & 0o666) | OWNER_ONLY);
  const witness = new Witness(witnessOf(real), (mode & 0o666) | OWNER_ONLY);
  const witnessed = witness.read();
  // SQLite takes a file of one byte for an empty one.
  if (size === 1) throw damaged(file, "it has been cut short");
  if (witnessed === undefined && hidesCommits(`${real}-wal`)) throw lostWrites(file, witness.file);

  const database = new Database(file, { timeout: BUSY_TIMEOUT_MS });
  try {
    if (isNew(database, file)) {
      if (witnessed !== undefined) throw damaged(file, "it has been emptied");
      // In turn, since SQLite does not wait for a rival while it changes to WAL.
      locks.inTurn(() => {
        if (!isNew(database, file)) return;
        database.exec("PRAGMA journal_mode = WAL");
        inTransaction(database, () => database.exec(SCHEMA));
        // Without its log the file would otherwise look new.
        emptyLog(database);
      });
    }
    if (witnessed && countFlushes(database) < witnessed) throw lostWrites(file, witness.file);
    database.exec(SETTINGS);
    return { database, locks, witness };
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
