// What an error of the official client says about a request: whether the server can have acted on it, and why it failed.
import {
  OAuthClientFlowError,
  OAuthError,
  SdkHttpError,
  SseError,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { errorMessage } from "../../core/errors.js";

type Cause = { code?: unknown; syscall?: unknown; cause?: unknown; errors?: unknown[] } | null | undefined;

/** Failures of a connection's opening that name no system call: Node's time-out, and those of TLS certificates. */
const OPENING = /^UND_ERR_CONNECT_TIMEOUT$|CERT|^UNABLE_TO_VERIFY_LEAF_SIGNATURE$|^ERR_SSL_WRONG_VERSION_NUMBER$/;

export const httpStatus = (error: unknown): number | undefined =>
  error instanceof SdkHttpError ? error.status : error instanceof SseError ? error.code : undefined;

export function needsLogin(error: unknown): boolean {
  const kinds = [UnauthorizedError, OAuthError, OAuthClientFlowError];
  return httpStatus(error) === 401 || kinds.some((kind) => error instanceof kind);
}

/** Whether the request was turned away or never left, so that it is known not to have run. */
export function wasNotTaken(error: unknown): boolean {
  const status = httpStatus(error);
  if (status !== undefined) return status < 500 && status !== 408;
  const { code, syscall } = rootCause(error) ?? {};
  return needsLogin(error) || syscall === "connect" || syscall === "getaddrinfo" || OPENING.test(String(code));
}

export function describeFailure(error: unknown): string {
  if (error instanceof SdkHttpError) return `HTTP ${error.status} ${error.data.text || error.statusText || ""}`.trim();
  return errorMessage(rootCause(error)) || String(rootCause(error)?.code);
}

function rootCause(error: unknown): Cause {
  let at = error as Cause;
  // A host with several addresses fails with an error for each.
  for (let depth = 0; depth < 8 && (at?.cause ?? at?.errors?.[0]); depth++)
    at = (at?.cause ?? at?.errors?.[0]) as Cause;
  return at;
}
