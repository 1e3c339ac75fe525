import type { LanguageModelV3, LanguageModelV3Message, SharedV3ProviderOptions } from "@ai-sdk/provider";

/**
 * Any AI SDK language model of spec V3 or V4. The two agree on all that a run sends and reads, so only the
 * shape is demanded here: users then need no particular version of `@ai-sdk/provider`.
 */
export type Model = {
  readonly specificationVersion: "v3" | "v4";
  readonly provider: string;
  readonly modelId: string;
  /** Tokens that fit in one context. Without it `limits.window` applies. */
  readonly window?: number;
  /** The scheme and host of an OpenAI-compatible endpoint, by which its prices are looked up. */
  readonly origin?: string;
  doGenerate(options: never): PromiseLike<unknown>;
  doStream(options: never): PromiseLike<unknown>;
};

/** One piece of a model's reply, in the form in which it goes back to the provider. */
export type ReplyPart = Extract<LanguageModelV3Message, { role: "assistant" }>["content"][number];

/** The model as the runtime calls it. */
export function callable(model: Model): LanguageModelV3 {
  return model as unknown as LanguageModelV3;
}

/**
 * The form that a reply with no tool call must take. It travels as `providerOptions.surefoot.form` to a model
 * whose `provider` is `GRAMMAR_PROVIDER`, and as `response_format` to a Chat Completions endpoint when no tool may be
 * called. Other models only read the prompt.
 */
export type ReplyForm = {
  /** The reply is JSON of this schema. */
  schema: Record<string, unknown>;
  /** Whether the model may call a tool in place of giving that JSON. */
  calls: boolean;
};

export const GRAMMAR_PROVIDER = "surefoot.local";

/** A model with a window this small is taken to be a small model, which calls whatever tool it is shown. */
export function isSmall(model: Model | undefined): boolean {
  return (model?.window ?? Number.POSITIVE_INFINITY) <= 16_384;
}

/** Whether the model is reached through OpenAI's Chat Completions API, as Ollama, llama-server and routers are. */
export function speaksChatCompletions({ provider }: Model): boolean {
  return provider.endsWith(".chat");
}

/** Whether the model is reached through OpenAI's Responses API. */
export function speaksResponses({ provider }: Model): boolean {
  return provider.endsWith(".responses");
}

/** Whether it is better to ask for JSON that the model is held to than for a format that it must get right alone. */
export function needsForm(model: Model | undefined): boolean {
  return (
    model !== undefined && (model.provider === GRAMMAR_PROVIDER || (isSmall(model) && speaksChatCompletions(model)))
  );
}

/** The user's provider options, on top of those that suit an agent. */
export function withProviderDefaults(
  model: Model,
  given?: SharedV3ProviderOptions,
): SharedV3ProviderOptions | undefined {
  // A context only grows, so each turn can read the one before from the cache. Anthropic caches only on request.
  if (model.provider.startsWith("anthropic")) {
    return { ...given, anthropic: { cacheControl: { type: "ephemeral" }, ...given?.anthropic } };
  }
  if (!speaksResponses(model)) return given;
  // The journal is a run's only state: reasoning comes back encrypted, not as a pointer that may expire.
  const name = model.provider.includes("azure") && given?.azure ? "azure" : "openai";
  return { ...given, [name]: { store: false, ...given?.[name] } };
}
