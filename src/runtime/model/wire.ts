// What a provider's own chunks say that the AI SDK does not pass on.
import type { LanguageModelV3Usage } from "@ai-sdk/provider";
import { isObject, type Json, type JsonObject } from "../../core/json.js";

/** Reads the chunks of one streamed reply, or the body of a whole one. */
export class WireReader {
  /** OpenAI reports a refusal beside a call as a call. */
  refused = false;
  /** The Responses API reports an unfinished reply that holds a call as a call. */
  unfinished = false;
  /** OpenRouter wants these back with the message that they came with. */
  readonly reasoningDetails: JsonObject[] = [];
  /** Whether the last chunk was a Chat Completions chunk with no `choices`, which the AI SDK takes for an error. */
  wasBare = false;
  /** The usage in such a chunk. */
  usage: LanguageModelV3Usage | undefined;

  read(chunk: unknown): void {
    if (!isObject(chunk)) return;
    const { type, status, choices, usage, error, output } = chunk;
    this.wasBare = !choices && !error && !type && isObject(usage);
    if (this.wasBare) this.usage = toUsage(usage as JsonObject);
    if (type === "response.incomplete" || (output && typeof status === "string" && status !== "completed")) {
      this.unfinished = true;
    }
    const [choice] = objectsIn(choices);
    const [message] = objectsIn([choice?.delta ?? choice?.message ?? null]);
    const parts = objectsIn(output).flatMap((item) => objectsIn(item.content));
    this.refused ||=
      (typeof message?.refusal === "string" && message.refusal !== "") ||
      type === "response.refusal.delta" ||
      parts.some((part) => part.type === "refusal");
    for (const detail of objectsIn(message?.reasoning_details)) this.#addDetail(detail, choice?.delta !== undefined);
  }

  /** A streamed block of reasoning comes in pieces, and its signature comes last. */
  #addDetail(detail: JsonObject, isPiece: boolean): void {
    const last = this.reasoningDetails.at(-1);
    const field = detail.type === "reasoning.text" ? "text" : detail.type === "reasoning.summary" ? "summary" : "";
    if (!isPiece || !field || !last || last.type !== detail.type || last.index !== detail.index || last.signature) {
      this.reasoningDetails.push({ ...detail });
      return;
    }
    last[field] = `${last[field] ?? ""}${detail[field] ?? ""}`;
    for (const [key, value] of Object.entries(detail)) last[key] ||= value;
  }
}

function objectsIn(list: Json | undefined): JsonObject[] {
  return Array.isArray(list) ? list.filter(isObject) : [];
}

function toUsage(usage: JsonObject): LanguageModelV3Usage {
  const count = (holder: Json | undefined, key: string) =>
    isObject(holder) && typeof holder[key] === "number" ? holder[key] : undefined;
  return {
    inputTokens: {
      total: count(usage, "prompt_tokens"),
      noCache: undefined,
      cacheRead: count(usage.prompt_tokens_details, "cached_tokens"),
      cacheWrite: undefined,
    },
    outputTokens: {
      total: count(usage, "completion_tokens"),
      text: undefined,
      reasoning: count(usage.completion_tokens_details, "reasoning_tokens"),
    },
  };
}
