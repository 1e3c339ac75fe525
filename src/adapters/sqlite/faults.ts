import { errorMessage, SurefootError } from "../../core/errors.js";

const DAMAGED = "Restore it from a backup, or move it aside to start a new journal. Nothing in it was changed.";

/** The cause and the cure, by the start of SQLite's or the system's error code. The first match counts. */
const FAULTS: [code: RegExp, cause: string, cure: string][] = [
  [/^(SQLITE_FULL|ENOSPC|EDQUOT)/, "cannot grow, because the disk is full", "Free some space, then resume the run."],
  [
    /^SQLITE_IOERR/,
    "cannot be used, because the disk is full, over a quota, or failing",
    "Free some space or fix the disk, then resume the run.",
  ],
  [
    /^(SQLITE_READONLY|SQLITE_PERM|EROFS|EACCES|EPERM)/,
    "is read-only",
    "Give this user the right to write it and its folder, or keep the journal elsewhere.",
  ],
  [/^SQLITE_NOTADB/, "is not a database, or its start is damaged", DAMAGED],
  [/^SQLITE_CORRUPT/, "is damaged", DAMAGED],
  [
    /^SQLITE_BUSY/,
    "is locked by another program",
    "Close that program, or let it go on if it is stopped, then try again.",
  ],
];

/** What went wrong with the journal at `path`, in words that a user can act on. */
export function journalFault(path: string, error: unknown): SurefootError {
  if (error instanceof SurefootError) return error;
  const [, cause, cure] = FAULTS.find(([code]) => code.test(codeOf(error))) ?? [
    undefined,
    "cannot be used",
    "Check that it is a file that this user may write, on a disk with free space.",
  ];
  return new SurefootError("journal", `The journal ${path} ${cause} (${errorMessage(error)}). ${cure}`, {
    cause: error,
  });
}

export function damaged(path: string, what: string): SurefootError {
  return new SurefootError("journal", `The journal ${path} is damaged (${what}). ${DAMAGED}`);
}

export function lostWrites(path: string, witness: string): SurefootError {
  return new SurefootError(
    "journal",
    `The journal ${path} is damaged (it has lost its latest events), so its runs could repeat their writes. ` +
      `Check what they did. Then, to go on without those events, make ${witness} an empty file.`,
  );
}

export function notErased(path: string): SurefootError {
  return new SurefootError(
    "journal",
    `The text was deleted, but stays in ${path}-wal while another program reads the journal. Close it and prune again.`,
  );
}

/** libsql has no name for some of SQLite's extended codes, whose low byte is the plain code. */
const PLAIN_CODES: Record<number, string> = { 5: "BUSY", 8: "READONLY", 10: "IOERR", 11: "CORRUPT" };

export function codeOf(error: unknown): string {
  const { code = "", rawCode = 0 } = Object(error);
  const plain = PLAIN_CODES[rawCode & 0xff];
  return plain ? `SQLITE_${plain}` : String(code);
}
