/**
 * - `usage`: a wrong argument, file or request.
 * - `config`: a wrong config, tool or contract, or a server or package that is missing.
 * - `not-found`: no such run or request.
 * - `busy`: another process owns the run.
 * - `journal`: the journal cannot be read or written.
 * - `replay`: the strategy no longer does what the journal recorded.
 */
export type ErrorCode = "usage" | "config" | "not-found" | "busy" | "journal" | "replay";

/** A fault that a user can fix. Its message names the cause and what to do, so it is shown with no stack. */
export class SurefootError extends Error {
  override name = "SurefootError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** A tool throws this when it cannot tell whether its call took effect, as after a lost connection. */
export class UncertainError extends Error {
  override name = "UncertainError";
}

/** The words of anything that was thrown. It never throws itself. */
export function errorMessage(error: unknown): string {
  try {
    if (typeof error !== "object" || error === null) return String(error);
    if ("message" in error && typeof error.message === "string" && error.message !== "") return error.message;
    if (error instanceof AggregateError) return error.errors.map(errorMessage).join("; ");
    const fields = JSON.stringify(error, (_, part) => (typeof part === "bigint" ? String(part) : part));
    if (fields !== "{}") return fields;
    return error instanceof Error ? `${error.name}, with no message` : "An empty object was thrown.";
  } catch {
    return "An object was thrown that cannot be shown.";
  }
}
