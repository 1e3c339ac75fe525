import { errorMessage, SurefootError } from "../../core/errors.js";

/** The cause and the cure, by PostgreSQL's SQLSTATE. */
const FAULTS: [code: RegExp, cause: string, cure: string][] = [
  [/^28/, "refused the user or the password", "Check them in the journal's URL."],
  [/^3D/, "has no such database", "Create it, or check its name in the journal's URL."],
  [/^(42501|3F)/, "does not let this user keep a journal", "Grant the user a schema in which it may create tables."],
  [/^25006/, "is read-only", "Point the journal's URL at the primary server."],
  [/^53100/, "has a full disk", "Free some space there, then resume the run."],
  [/^53200/, "has run out of memory", "If many writes hold locks at once, raise its max_locks_per_transaction."],
  [/^53300/, "has too many connections", "Raise its max_connections, or run fewer processes."],
  [/^42704/, "is too old", "Surefoot needs PostgreSQL 14 or later."],
  [/^XX00[12]/, "has damaged data", "Restore the database from a backup."],
];

/** Whether the server went away or never answered, so that the same statement may work later. */
export function isOutage(error: unknown): boolean {
  if (error instanceof SurefootError) return false;
  const state = stateOf(error);
  return state === undefined || /^(08|57P|53300)/.test(state);
}

/** `where` names the server without its password. */
export function journalFault(where: string, error: unknown): SurefootError {
  if (error instanceof SurefootError) return error;
  const [, cause, cure] =
    FAULTS.find(([code]) => code.test(stateOf(error) ?? "")) ??
    (isOutage(error)
      ? [undefined, "cannot be reached", "Check that it runs and that the journal's URL is right, then try again."]
      : [undefined, "refused a statement", "Its log may say more."]);
  // A name with several addresses fails with one error for each.
  const detail = errorMessage(error instanceof AggregateError ? error.errors[0] : error);
  return new SurefootError("journal", `PostgreSQL at ${where} ${cause} (${detail}). ${cure}`);
}

function stateOf(error: unknown): string | undefined {
  return error instanceof Error && "severity" in error && "code" in error ? String(error.code) : undefined;
}
