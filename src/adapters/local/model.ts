import { randomUUID } from "node:crypto";
import type {
  LanguageModelV3CallOptions,
  LanguageModelV3GenerateResult,
  LanguageModelV3StreamPart,
  LanguageModelV3StreamResult,
} from "@ai-sdk/provider";
import type { JsonObject } from "../../core/json.js";
import { GRAMMAR_PROVIDER, type ReplyForm } from "../../core/model.js";
import type { Scorer } from "../../strategies/grounded/scorer.js";
import { ReplyReader } from "./calls.js";
import type { Engine } from "./engine.js";
import { type Allowed, replyGrammar } from "./grammar.js";
import { toTurns } from "./prompt.js";

/** A small model that starts to repeat itself would otherwise fill its whole window. */
const REPLY_TOKENS = 2048;

/** An AI SDK language model over an engine, which is loaded by the first request. */
export class LocalModel implements Scorer {
  readonly specificationVersion = "v3";
  readonly provider = GRAMMAR_PROVIDER;
  readonly supportedUrls = {};
  readonly modelId: string;
  readonly #window: number;
  readonly #load: (signal?: AbortSignal) => Promise<Engine>;
  #engine: Engine | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(modelId: string, window: number, load: (signal?: AbortSignal) => Promise<Engine>) {
    this.modelId = modelId;
    this.#window = window;
    this.#load = load;
  }

  get window(): number {
    return Math.min(this.#window, this.#engine?.window ?? this.#window);
  }

  /** Downloads and loads the model now, in place of during the first request. */
  load(signal?: AbortSignal): Promise<void> {
    return this.#use(signal, async () => {});
  }

  /** Frees the model's memory. A later request loads it again. */
  close(): Promise<void> {
    return this.#inTurn(async () => {
      const engine = this.#engine;
      this.#engine = undefined;
      await engine?.dispose();
    });
  }

  doGenerate(options: LanguageModelV3CallOptions): Promise<LanguageModelV3GenerateResult> {
    return this.#reply(options, () => {});
  }

  async doStream(options: LanguageModelV3CallOptions): Promise<LanguageModelV3StreamResult> {
    const cancelled = new AbortController();
    const abortSignal = AbortSignal.any([cancelled.signal, ...(options.abortSignal ? [options.abortSignal] : [])]);
    const stream = new ReadableStream<LanguageModelV3StreamPart>({
      start: async (out) => {
        const id = "words";
        let speaking = false;
        out.enqueue({ type: "stream-start", warnings: [] });
        const { content, finishReason, usage } = await this.#reply({ ...options, abortSignal }, (delta) => {
          if (!speaking) out.enqueue({ type: "text-start", id });
          speaking = true;
          out.enqueue({ type: "text-delta", id, delta });
        });
        if (speaking) out.enqueue({ type: "text-end", id });
        for (const part of content) if (part.type === "tool-call") out.enqueue(part);
        out.enqueue({ type: "finish", finishReason, usage });
        out.close();
      },
      cancel: (reason) => cancelled.abort(reason),
    });
    return { stream };
  }

  score({ prefix, continuations, signal }: Parameters<Scorer["score"]>[0]): ReturnType<Scorer["score"]> {
    return this.#use(signal, async (engine) => {
      const { logProbabilities, read } = await engine.score(prefix, continuations, signal);
      return { logProbabilities, tokens: [read, 0] };
    });
  }

  sample({ prefix, count, signal }: Parameters<Scorer["sample"]>[0]): ReturnType<Scorer["sample"]> {
    return this.#use(signal, async (engine) => {
      const { samples, read, written } = await engine.sample(prefix, count, signal);
      return { samples, tokens: [read, written] };
    });
  }

  async #reply(options: LanguageModelV3CallOptions, hear: (words: string) => void) {
    const { prompt, abortSignal: signal, temperature, topK, topP, seed, maxOutputTokens = REPLY_TOKENS } = options;
    const tools = (options.tools ?? []).filter((one) => one.type === "function");
    const allowed = allowedBy(options);
    const [mayCall, inWords] = [allowed.tools.length > 0, allowed.answer === "words"];
    const grammar = inWords && !mayCall ? undefined : replyGrammar(allowed);
    const reader = new ReplyReader(mayCall ? (inWords ? "anywhere" : "first") : "never");
    let text = "";
    const tell = (words: string) => {
      text += words;
      if (words !== "") hear(words);
    };
    const onText = (piece: string) => tell(reader.add(piece));
    const writing = { grammar, maxTokens: maxOutputTokens, signal, onText, temperature, topK, topP, seed };
    const { input, cached, output, cutOff } = await this.#use(signal, (engine) =>
      engine.reply(toTurns(prompt, tools), writing),
    );
    const { words, calls } = reader.end();
    tell(words);
    return {
      content: [
        ...(text === "" ? [] : [{ type: "text" as const, text }]),
        ...calls.map(({ name, input }) => ({
          type: "tool-call" as const,
          toolCallId: randomUUID(),
          toolName: name,
          input,
        })),
      ],
      finishReason: { unified: cutOff ? "length" : calls.length > 0 ? "tool-calls" : "stop", raw: undefined },
      usage: {
        inputTokens: { total: input, noCache: input - cached, cacheRead: cached, cacheWrite: undefined },
        outputTokens: { total: output, text: output, reasoning: undefined },
      },
      warnings: [],
    } satisfies LanguageModelV3GenerateResult;
  }

  /** A request that is aborted ends at once, even while it waits for another or the engine finishes a batch. */
  #use<Result>(signal: AbortSignal | undefined, work: (engine: Engine) => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = () => reject(signal?.reason);
      signal?.addEventListener("abort", abort);
      this.#inTurn(async () => {
        signal?.throwIfAborted();
        this.#engine ??= await this.#load(signal);
        return work(this.#engine);
      })
        .then(resolve, reject)
        .finally(() => signal?.removeEventListener("abort", abort));
    });
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }
}

function allowedBy({ tools = [], toolChoice, responseFormat, providerOptions }: LanguageModelV3CallOptions): Allowed {
  const form = providerOptions?.surefoot?.form as ReplyForm | undefined;
  const schema =
    form?.schema ?? (responseFormat?.type === "json" ? (responseFormat.schema ?? { type: "object" }) : undefined);
  const callable = (form?.calls === false || toolChoice?.type === "none" ? [] : tools)
    .filter((one) => one.type === "function")
    .filter(({ name }) => toolChoice?.type !== "tool" || toolChoice.toolName === name)
    .map(({ name, inputSchema }) => ({ name, schema: inputSchema as JsonObject }));
  const mustCall = callable.length > 0 && (toolChoice?.type === "required" || toolChoice?.type === "tool");
  return { tools: callable, answer: mustCall ? "none" : schema ? { schema: schema as JsonObject } : "words" };
}
