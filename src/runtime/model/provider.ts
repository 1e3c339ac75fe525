// What is known of a model's provider: from its name, and from the requests that it turned down.
import type { Model } from "../../core/model.js";

export type ProviderTraits = {
  /** Whether the model is behind a network, where a long reply must be streamed to tell work from silence. */
  served: boolean;
  /** Whether replies are streamed. Without it, they are only for a listener. */
  streams: boolean | undefined;
  /** Whether it takes `response_format`. */
  takesFormat: boolean;
  /** Whether it refuses a user's message straight after a tool's result, as Mistral does. */
  alternates: boolean;
  /** The tools whose schemas it refused, by their names on the wire. */
  refusedSchemas: Set<string>;
};

/** The AI SDK's providers call themselves `vendor.api`, with a few exceptions. A test's model has a name of one word. */
const SERVED = /\.|^(anthropic|openai|google|amazon-bedrock|gateway|openrouter|ollama|perplexity)/;
const MISTRAL = /(mis|mix|dev|code|magi|mini|pix|vox)s?tral/i;
const known = new WeakMap<Model, ProviderTraits>();

export function providerTraits(model: Model): ProviderTraits {
  let traits = known.get(model);
  if (!traits) {
    const served = !isOwn(model) && (SERVED.test(model.provider) || "config" in model);
    traits = {
      served,
      streams: served || undefined,
      takesFormat: true,
      alternates: MISTRAL.test(`${model.provider} ${model.modelId}`),
      refusedSchemas: new Set(),
    };
    known.set(model, traits);
  }
  return traits;
}

/** The embedded model, or a scorer. It may be downloading or loading, so its silence means nothing. */
export function isOwn({ provider }: Model): boolean {
  return provider.startsWith("surefoot.");
}

export function isGemini({ provider, modelId }: Model): boolean {
  return /gemini/i.test(modelId) || (/^google|vertex/.test(provider) && !provider.includes("anthropic"));
}
