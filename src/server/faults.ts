import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { z } from "zod";
import { type ErrorCode, errorMessage, SurefootError } from "../core/errors.js";
import { deeperThan, parseJson } from "../core/json.js";

/** A fault that only HTTP has. */
export class Refusal extends Error {
  readonly status: ContentfulStatusCode;
  readonly code: string;

  constructor(status: ContentfulStatusCode, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

const STATUS: Record<ErrorCode, ContentfulStatusCode> = {
  usage: 400,
  "not-found": 404,
  busy: 409,
  replay: 409,
  config: 422,
  journal: 500,
};

export function respondWithFault(error: Error, c: Context): Response {
  const { code, status } =
    error instanceof Refusal
      ? error
      : error instanceof SurefootError
        ? { code: error.code, status: STATUS[error.code] }
        : { code: "internal", status: 500 as const };
  return c.json({ error: { code, message: errorMessage(error) } }, status);
}

export function checked<Value>(schema: z.ZodType<Value>, given: unknown): Value {
  const { success, data, error } = schema.safeParse(given);
  if (success) return data;
  const faults = error.issues.slice(0, 5).map(({ path, message }) => [...path, message].join(": "));
  throw new SurefootError("usage", faults.join("\n"));
}

const MAX_LEVELS = 100;
/** Room for a plan of the most steps that one may have. */
const MAX_BODY_MB = 4;

/** The request's JSON body. An empty one means `{}`. */
export async function parseBody<Value>(c: Context, schema: z.ZodType<Value>): Promise<Value> {
  const body = parseJson((await readBody(c.req.raw)) || "{}");
  if (body === undefined || deeperThan(body, MAX_LEVELS)) {
    throw new SurefootError("usage", `The body must be JSON that nests at most ${MAX_LEVELS} levels deep.`);
  }
  return checked(schema, body);
}

/** Hono's `bodyLimit` throws on a request with no Content-Length, unless the global `Request` is replaced. */
async function readBody(request: Request): Promise<string> {
  const checkSize = (bytes: number) => {
    if (bytes > MAX_BODY_MB * 2 ** 20)
      throw new Refusal(413, "too-large", `A request can be at most ${MAX_BODY_MB} MB.`);
  };
  checkSize(Number(request.headers.get("Content-Length")));
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body ?? []) {
    size += chunk.length;
    checkSize(size);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
