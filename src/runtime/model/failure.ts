// What a provider's failure means, and how it is told to the user.
import { errorMessage } from "../../core/errors.js";
import { isObject, type Json, type JsonObject, parseJson } from "../../core/json.js";
import type { Model } from "../../core/model.js";
import { clip } from "../../core/show.js";

/** A reply that started and did not reach its end. */
export class BrokenReply extends Error {
  override name = "BrokenReply";
  readonly isRetryable = true;
}

export class Silence extends Error {
  override name = "Silence";

  constructor(seconds: number) {
    super(`It was silent for ${seconds} s (limits.modelSeconds).`);
  }
}

/** The fields of the AI SDK's `APICallError`. */
type Failure = {
  statusCode?: number;
  isRetryable?: boolean;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
  cause?: unknown;
};

const fieldsOf = (error: unknown) => Object(error) as Failure;

/** An error that came as a chunk of a stream, with the fields that it would have had as a response. */
export function toStreamError(sent: unknown): Error {
  if (sent instanceof Error) return sent.name.startsWith("AI_API") ? sent : Object.assign(sent, { isRetryable: true });
  const responseBody = JSON.stringify(sent);
  const { code, type } = faultIn(responseBody);
  const statusCode = /^[45]\d\d$/.test(String(code)) ? Number(code) : undefined;
  const isLasting = statusCode
    ? statusCode < 500 && statusCode !== 408 && statusCode !== 429
    : /invalid|authentication|permission/.test(`${type} ${code}`);
  const error = new Error("The provider sent an error.");
  return Object.assign(error, { statusCode, responseBody, isRetryable: !isLasting });
}

/** The object that describes the fault, wherever in a body it stands. */
function faultIn(body: string | undefined): JsonObject {
  const parsed = parseJson(body ?? "");
  const top = Array.isArray(parsed) ? parsed[0] : parsed;
  if (!isObject(top)) return typeof top === "string" ? { message: top } : {};
  const inner = isObject(top.response) ? top.response.error : top.error;
  return isObject(inner) ? inner : top;
}

/** The provider's own words. The AI SDK finds them only in a body of the one shape that it expects. */
export function providerWords(error: unknown): string {
  const { responseBody = "", statusCode } = fieldsOf(error);
  const { message, detail, error: text, metadata } = faultIn(responseBody);
  // A router puts the words of the provider behind it under `metadata.raw`.
  const words = [message ?? detail ?? text, isObject(metadata) ? metadata.raw : undefined].flatMap(sentencesIn);
  if (words.length > 0) return words.join(": ");
  if (statusCode === 200) return errorMessage(error);
  const page = responseBody.slice(0, 5000).replace(/<[^<>]*>/g, " ");
  return page.replace(/\s+/g, " ").trim() || errorMessage(error);
}

/** Servers built on FastAPI list their complaints, each with the whole input, which is left out. */
function sentencesIn(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(sentencesIn);
  if (!isObject(value)) return typeof value === "string" && value !== "" ? [value] : [];
  const place = Array.isArray(value.loc) ? [value.loc.join(".")] : [];
  return [...place, ...sentencesIn(value.msg ?? value.message ?? value.detail)];
}

function codesOf(error: unknown): string {
  const { code, type } = faultIn(fieldsOf(error).responseBody);
  const causes: unknown[] = [];
  for (let at = error; at && causes.length < 5; at = fieldsOf(at).cause) causes.push(Object(at).code);
  return [code, type, ...causes].join(" ");
}

const MAX_RETRIES = 3;
const MAX_WAIT_MS = 120_000;
/** Node's `fetch` has waited five minutes by then. */
const FETCH_GAVE_UP = /UND_ERR_(HEADERS|BODY)_TIMEOUT/;

/** How long to wait before the next try, or `undefined` if there should be none. */
export function retryDelay(error: unknown, retries: number): number | undefined {
  const { isRetryable, statusCode } = fieldsOf(error);
  const codes = codesOf(error);
  if (retries >= MAX_RETRIES || FETCH_GAVE_UP.test(codes) || codes.includes("insufficient_quota")) return undefined;
  // A connection that drops half way through a reply has no status that would say so.
  if (!(isRetryable || statusCode === 200 || /UND_ERR_|ECONNRESET/.test(codes))) return undefined;
  const asked = askedDelay(error);
  if (asked === undefined) return 500 * 2 ** retries * (1 + Math.random() / 2);
  return asked <= MAX_WAIT_MS ? Math.max(asked, 0) : undefined;
}

function askedDelay(error: unknown): number | undefined {
  const { responseHeaders = {}, responseBody = "" } = fieldsOf(error);
  const after = responseHeaders["retry-after"] ?? "";
  return [
    Number.parseFloat(responseHeaders["retry-after-ms"] ?? ""),
    after.trim() === "" ? Number.NaN : Number(after) * 1000,
    Date.parse(after) - Date.now(),
    // Gemini's `RetryInfo`, which a router passes on as JSON within JSON.
    Number(/retryDelay[\\":\s]{3,9}([\d.]+)s/.exec(responseBody)?.[1]) * 1000,
  ].find((ms) => !Number.isNaN(ms));
}

const TOO_LONG =
  /context[ _-]?(length|window|size|limit)|(prompt|input) (is )?too (long|large)|input (token count|length).{0,60}exceeds|maximum (prompt|model) length|too large for model|reduce the length of the messages|token_?limit_?reached|exceeded model token limit|`inputs` tokens/i;

export function isContextTooLong(error: unknown): boolean {
  const { statusCode } = fieldsOf(error);
  return statusCode === 413 || (statusCode !== 429 && TOO_LONG.test(`${providerWords(error)} ${codesOf(error)}`));
}

export function isRefusedKey(error: unknown): boolean {
  const { statusCode } = fieldsOf(error);
  return statusCode === 401 || statusCode === 403;
}

/** Whether the provider found fault with what it was sent. Servers that render a chat template say so with a 500. */
export function isBadRequest(error: unknown): boolean {
  return [400, 422, 500, 501].includes(fieldsOf(error).statusCode ?? 0);
}

/** Whether a request to stream failed because it was one, so that asking for a whole reply may work. */
export function cannotStream(error: unknown): boolean {
  const { statusCode } = fieldsOf(error);
  const words = providerWords(error);
  return isBadRequest(error) && /\bstream/i.test(words) && (statusCode !== 500 || /support|cannot use/i.test(words));
}

/** Providers echo a key that they refuse. */
const KEY_LIKE = /\b(?:sk-|AIza|Bearer )[\w*.-]{8,}/g;

export function describeFailure(model: Model, error: unknown): string {
  const { statusCode } = fieldsOf(error);
  const message = clip(providerWords(error).replace(KEY_LIKE, "[key]"), 1000).replace(/\.?$/, ".");
  const status = statusCode && statusCode !== 200 ? ` (HTTP ${statusCode})` : "";
  return `The model ${model.modelId} failed${status}: ${message} ${adviceFor(error)}`;
}

function adviceFor(error: unknown): string {
  if (isRefusedKey(error)) return "Fix the key, then resume the run.";
  if (fieldsOf(error).statusCode !== 404) return "Resume the run to try again.";
  return "Check the model's name and its baseURL, which usually ends in /v1. Then resume the run.";
}
