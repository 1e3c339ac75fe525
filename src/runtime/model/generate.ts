// One request to a provider, and what its failures mean.
import type {
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
} from "@ai-sdk/provider";
import { errorMessage } from "../../core/errors.js";
import { callable, type Model } from "../../core/model.js";
import { clip } from "../../core/show.js";

export type Generated = Pick<LanguageModelV3GenerateResult, "content" | "finishReason" | "usage">;

type OnDraft = (kind: "text" | "reasoning", text: string) => void;
type Prose = Extract<LanguageModelV3Content, { type: "text" | "reasoning" }>;

/** Streams only for a listener: reading a stream costs more than all the rest of a turn. */
export async function generate(
  model: Model,
  options: LanguageModelV3CallOptions,
  onDraft?: OnDraft,
): Promise<Generated> {
  const generated = await (onDraft ? streamed(model, options, onDraft) : callable(model).doGenerate(options));
  if (generated.finishReason.unified === "error") throw broken("The provider ended its reply with an error.");
  return generated;
}

async function streamed(model: Model, options: LanguageModelV3CallOptions, onDraft: OnDraft): Promise<Generated> {
  const { stream } = await callable(model).doStream(options);
  const content: LanguageModelV3Content[] = [];
  const open = new Map<string, Prose>();
  let end: Omit<Generated, "content"> | undefined;
  for await (const chunk of stream) {
    const kind = /^(text|reasoning)-(start|delta|end)$/.exec(chunk.type)?.[1] as Prose["type"] | undefined;
    if (kind && "id" in chunk) {
      const id = `${kind}:${chunk.id}`;
      const part: Prose = open.get(id) ?? { type: kind, text: "" };
      if (!open.has(id)) content.push(part);
      open.set(id, part);
      // A signature arrives late, with a delta or with the end.
      if ("providerMetadata" in chunk && chunk.providerMetadata) part.providerMetadata = chunk.providerMetadata;
      if (chunk.type.endsWith("-end")) open.delete(id);
      if (!("delta" in chunk) || chunk.delta === "") continue;
      part.text += chunk.delta;
      onDraft(kind, chunk.delta);
    } else if (chunk.type === "tool-call" || (chunk.type as string) === "custom") {
      content.push(chunk as LanguageModelV3Content);
    } else if (chunk.type === "finish") end = chunk;
    else if (chunk.type === "error")
      throw chunk.error instanceof Error ? chunk.error : broken(errorMessage(chunk.error));
  }
  if (!end) throw broken("The provider's stream ended early.");
  return { content, finishReason: end.finishReason, usage: end.usage };
}

function broken(message: string): Error {
  return Object.assign(new Error(message), { isRetryable: true });
}

/** The fields of the AI SDK's `APICallError`. */
type Failure = {
  statusCode?: number;
  isRetryable?: boolean;
  responseHeaders?: Record<string, string>;
  cause?: { code?: string };
};

const MAX_RETRIES = 3;
const MAX_WAIT_MS = 120_000;

/** How long to wait before the next try, or `undefined` if there should be none. */
export function retryDelay(error: unknown, retries: number): number | undefined {
  const { isRetryable, statusCode, responseHeaders = {}, cause } = Object(error) as Failure;
  // A connection that drops half way through a reply has no status that would say so.
  const dropped = statusCode === 200 || /^(UND_ERR_|ECONNRESET)/.test(cause?.code ?? "");
  if (!(isRetryable || dropped) || retries >= MAX_RETRIES) return undefined;
  const after = responseHeaders["retry-after"] ?? "";
  const asked = [
    Number.parseFloat(responseHeaders["retry-after-ms"] ?? ""),
    after.trim() === "" ? Number.NaN : Number(after) * 1000,
    Date.parse(after) - Date.now(),
  ].find((ms) => !Number.isNaN(ms));
  if (asked === undefined) return 500 * 2 ** retries * (1 + Math.random() / 2);
  return asked <= MAX_WAIT_MS ? Math.max(asked, 0) : undefined;
}

const TOO_LONG = /context[ _-]?(length|window|size|limit)|(prompt|input) is too long|input token count.*exceeds/i;

export function isContextTooLong(error: unknown): boolean {
  const { statusCode } = Object(error) as Failure;
  return statusCode === 413 || (statusCode !== 429 && TOO_LONG.test(errorMessage(error)));
}

export function isRefusedKey(error: unknown): boolean {
  const { statusCode } = Object(error) as Failure;
  return statusCode === 401 || statusCode === 403;
}

/** Providers echo a key that they refuse. */
const KEY_LIKE = /\b(?:sk-|AIza|Bearer )[\w*.-]{8,}/g;

export function describeFailure(model: Model, error: unknown): string {
  const { statusCode } = Object(error) as Failure;
  const message = clip(errorMessage(error), 1000).replace(KEY_LIKE, "[key]").replace(/\.?$/, ".");
  const advice = isRefusedKey(error) ? "Fix the key, then resume the run." : "Resume the run to try again.";
  return `The model ${model.modelId} failed${statusCode ? ` (HTTP ${statusCode})` : ""}: ${message} ${advice}`;
}
