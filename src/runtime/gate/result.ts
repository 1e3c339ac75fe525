// What a tool gave or threw, as the journal keeps it.
import { errorMessage } from "../../core/errors.js";
import type { EventOf } from "../../core/events.js";
import { isObject, type Json, textOf } from "../../core/json.js";
import { clip } from "../../core/show.js";
import { keepAsJson } from "./keep-as-json.js";

export type Result = Omit<EventOf<"result">, "type" | "key" | "at" | "head">;

export type Uncertain = { status: "uncertain"; error: string };

const MAX_ERROR_CHARACTERS = 100_000;
const MAX_CAUSES = 16;

export function toResult(returned: unknown): Result | Uncertain {
  let value: Json;
  try {
    value = keepAsJson(returned);
  } catch (error) {
    // The tool did its work, so this must not read as a failure that is safe to repeat.
    return { status: "uncertain", error: `Its result cannot be kept as JSON: ${clip(errorMessage(error), 200)}` };
  }
  if (!isObject(value) || value.isError !== true) return { status: "ok", value };
  // MCP reports a failure as a value, and so do the AI SDK's tools for it.
  const texts = [value.content].flat().flatMap((part) => (isObject(part) && part.text ? textOf(part.text) : []));
  return { status: "error", value, error: clip(texts.join("\n") || textOf(value), MAX_ERROR_CHARACTERS) };
}

export function toFailure(error: unknown): Result | Uncertain {
  const causes = listCauses(error);
  const messages = new Set([error, ...causes.filter((cause) => "code" in cause)].map(errorMessage));
  const status = causes.some(mayHaveBeenSent) ? "uncertain" : "error";
  return { status, error: clip([...messages].join(": "), MAX_ERROR_CHARACTERS) };
}

type Cause = {
  name?: unknown;
  code?: unknown;
  syscall?: unknown;
  message?: unknown;
  cause?: unknown;
  errors?: unknown;
};

function listCauses(error: unknown): Cause[] {
  const causes = new Set<Cause>();
  const add = (one: unknown) => typeof one === "object" && one !== null && causes.size < MAX_CAUSES && causes.add(one);
  add(error);
  for (const { cause, errors } of causes) for (const one of [cause, errors].flat()) add(one);
  return [...causes];
}

/** The codes with which Node, undici, axios, got and MySQL report a connection that broke or fell silent. */
const BROKEN_CODE =
  /^(ECONNRESET|ECONNABORTED|EPIPE|E(SOCKET)?TIMEDOUT|UND_ERR_(SOCKET|ABORTED|HEADERS_TIMEOUT|BODY_TIMEOUT|RES_CONTENT_LENGTH_MISMATCH)|ERR_STREAM_PREMATURE_CLOSE|ERR_HTTP2_(STREAM|SESSION)_\w+|ERR_CANCELED|HPE_\w+|PROTOCOL_CONNECTION_LOST)$/;
/** A request that was given up on, by `AbortSignal` or by a client library. */
const BROKEN_NAME = /^(Uncertain|Abort|\w*Timeout)Error$/;
/** Libraries that wrap an error often keep only its words, and node-postgres gives no code. */
const BROKEN_WORDS = /socket hang up|other side closed|\bECONNRESET\b|^Connection terminated unexpectedly/;

function mayHaveBeenSent(cause: Cause): boolean {
  const text = (value: unknown) => (typeof value === "string" ? value : "");
  if (cause.name !== "UncertainError" && couldNotConnect(cause)) return false;
  return (
    BROKEN_CODE.test(text(cause.code)) ||
    [cause.name, cause.constructor?.name].some((name) => BROKEN_NAME.test(text(name))) ||
    BROKEN_WORDS.test(text(cause.message))
  );
}

/** Node gathers the errors of each address that it tried, and client libraries copy a cause's code to its wrapper. */
function couldNotConnect(error: Cause): boolean {
  const roots = listCauses(error).filter((one) => isConnectError(one) || listCauses(one).length === 1);
  return isConnectError(error) || (roots.length > 0 && roots.every(isConnectError));
}

const isConnectError = ({ syscall, code }: Cause) => syscall === "connect" || code === "UND_ERR_CONNECT_TIMEOUT";
