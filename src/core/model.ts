import type { LanguageModelV3, LanguageModelV3Message } from "@ai-sdk/provider";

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
 * whose `provider` is `GRAMMAR_PROVIDER`, which holds its words to it. Other models only read the prompt.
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
