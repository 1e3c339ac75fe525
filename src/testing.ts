// A scripted model, for tests of agents.
import type {
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
  LanguageModelV3Message,
  LanguageModelV3StreamPart,
} from "@ai-sdk/provider";
import type { Model } from "./core/model.js";

export { type Simulation, simulate } from "./strategies/formal/simulate.js";

export type ScriptedReply = {
  text?: string;
  reasoning?: string;
  /** `args` given as text are sent as they are, so that they can be ill-formed. */
  calls?: { tool: string; args?: object | string }[];
  cutOff?: boolean;
};

export type ScriptedRequest = {
  messages: LanguageModelV3Message[];
  /** The names of the tools on offer, as a provider sees them. */
  tools: string[];
  /** All the text of the prompt, results too. */
  text: string;
};

/** Text is a reply of that text, and an error is thrown as a provider's failure. */
type Line = ScriptedReply | string | Error;
type Responder = (request: ScriptedRequest, turn: number) => Line | Promise<Line>;

export type ScriptedModel = Model & { readonly requests: ScriptedRequest[] };

export const say = (text: string): ScriptedReply => ({ text });
export const call = (tool: string, args: object | string = {}): ScriptedReply => ({ calls: [{ tool, args }] });

/** A model that gives these replies in turn, and the last one ever after. Turns count from 1. */
export function scripted(script: Responder | (Line | Responder)[], options: { window?: number } = {}): ScriptedModel {
  const requests: ScriptedRequest[] = [];
  async function doGenerate({
    prompt,
    tools = [],
  }: LanguageModelV3CallOptions): Promise<LanguageModelV3GenerateResult> {
    const request = toScriptedRequest(
      prompt,
      tools.map(({ name }) => name),
    );
    const turn = requests.push(request);
    const next = Array.isArray(script) ? script[Math.min(turn, script.length) - 1] : script;
    const line = typeof next === "function" ? await next(request, turn) : next;
    if (line === undefined) throw new Error("The script has no reply.");
    if (line instanceof Error) throw line;
    return resultOf(typeof line === "string" ? say(line) : line, turn);
  }
  async function doStream(request: LanguageModelV3CallOptions) {
    const { content, finishReason, usage } = await doGenerate(request);
    const chunks: LanguageModelV3StreamPart[] = [...content.flatMap(toChunks), { type: "finish", finishReason, usage }];
    return { stream: ReadableStream.from(chunks) };
  }
  return {
    specificationVersion: "v3",
    provider: "scripted",
    modelId: "scripted",
    ...options,
    requests,
    doGenerate,
    doStream,
  };
}

function toScriptedRequest(messages: LanguageModelV3Message[], tools: string[]): ScriptedRequest {
  return {
    messages,
    tools,
    get text() {
      return messages
        .map(({ content }) => (typeof content === "string" ? content : content.map(wordsOf).join("\n")))
        .join("\n");
    },
  };
}

function wordsOf(part: Exclude<LanguageModelV3Message["content"], string>[number]): string {
  if (part.type === "tool-call") return `${part.toolName}(${JSON.stringify(part.input)})`;
  if (part.type === "tool-result") return "value" in part.output ? String(part.output.value) : "";
  return "text" in part ? part.text : "";
}

function resultOf({ text, reasoning, calls = [], cutOff }: ScriptedReply, turn: number): LanguageModelV3GenerateResult {
  const content: LanguageModelV3Content[] = calls.map(({ tool, args = {} }, n) => ({
    type: "tool-call",
    toolCallId: `call_${turn}_${n}`,
    toolName: tool,
    input: typeof args === "string" ? args : JSON.stringify(args),
  }));
  if (text !== undefined) content.unshift({ type: "text", text });
  if (reasoning !== undefined) content.unshift({ type: "reasoning", text: reasoning });
  return {
    content,
    finishReason: { unified: cutOff ? "length" : calls.length > 0 ? "tool-calls" : "stop", raw: undefined },
    usage: {
      inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: 1, text: 1, reasoning: 0 },
    },
    warnings: [],
  };
}

function toChunks(part: LanguageModelV3Content): LanguageModelV3StreamPart[] {
  if (part.type !== "text" && part.type !== "reasoning") return [part];
  const id = part.type;
  return [
    { type: `${part.type}-start`, id },
    { type: `${part.type}-delta`, id, delta: part.text },
    { type: `${part.type}-end`, id },
  ];
}
