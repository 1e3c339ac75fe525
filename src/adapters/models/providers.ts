// The AI SDK's providers, each loaded when it is named.
import type { LanguageModelV3, LanguageModelV3CallOptions } from "@ai-sdk/provider";
import { SurefootError } from "../../core/errors.js";
import { type Model, withProviderDefaults } from "../../core/model.js";
import { hiding } from "../../core/secrets.js";

export type Endpoint = { baseURL: string; apiKey?: string; headers?: Record<string, string>; window?: number };

type Connection = { baseURL: string; apiKey: string; headers?: Record<string, string>; fetch: typeof fetch };

type Hosted = {
  url: string;
  /** The environment variables that the provider's own SDKs read. */
  urlName: string;
  keyNames: string[];
  load(name: string, connection: Connection): Promise<LanguageModelV3>;
};

export const HOSTED: Record<"anthropic" | "openai" | "google", Hosted> = {
  anthropic: {
    url: "https://api.anthropic.com/v1",
    urlName: "ANTHROPIC_BASE_URL",
    keyNames: ["ANTHROPIC_API_KEY"],
    load: async (name, connection) => (await import("@ai-sdk/anthropic")).createAnthropic(connection)(name),
  },
  openai: {
    url: "https://api.openai.com/v1",
    urlName: "OPENAI_BASE_URL",
    keyNames: ["OPENAI_API_KEY"],
    load: async (name, connection) => (await import("@ai-sdk/openai")).createOpenAI(connection)(name),
  },
  google: {
    url: "https://generativelanguage.googleapis.com/v1beta",
    urlName: "GOOGLE_GENERATIVE_AI_BASE_URL",
    keyNames: ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"],
    load: async (name, connection) => (await import("@ai-sdk/google")).createGoogleGenerativeAI(connection)(name),
  },
};

export async function hosted(provider: keyof typeof HOSTED, name: string, endpoint: Endpoint): Promise<Model> {
  return adapted(await HOSTED[provider].load(name, connectionTo(endpoint)), endpoint.window);
}

export async function openaiCompatible(name: string, endpoint: Endpoint): Promise<Model> {
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  const provider = createOpenAICompatible({ ...connectionTo(endpoint), name: "openaiCompatible", includeUsage: true });
  return { ...adapted(provider(name), endpoint.window), origin: new URL(endpoint.baseURL).origin };
}

export function connectionTo({ baseURL, apiKey = "", headers }: Endpoint): Connection {
  const url = URL.canParse(baseURL) ? new URL(baseURL) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new SurefootError("config", "The model's baseURL must start with http:// or https://, and hold no password.");
  }
  const secrets = [apiKey, ...Object.values(headers ?? {})].map((value) => value.trim());
  // Left to `fetch`, this fault would be reported with the key in it.
  if (secrets.some((value) => /[^\t -~]/.test(value))) {
    throw new SurefootError("config", "The model's key or a header holds a line break or a character outside ASCII.");
  }
  const hide = hiding(secrets);
  return {
    baseURL,
    // Never `undefined`, which would make a provider look in the environment.
    apiKey: apiKey.trim(),
    headers,
    async fetch(input, init) {
      // A redirect would carry the key to an address that was not given it.
      const response = await fetch(input, { ...init, redirect: "manual" });
      if (response.ok) return response;
      const { status, statusText } = response;
      return new Response(hide(await response.text()) || null, { status, statusText, headers: response.headers });
    },
  };
}

function adapted(model: LanguageModelV3, window: number | undefined): Model {
  const filled = (options: LanguageModelV3CallOptions): LanguageModelV3CallOptions => ({
    ...options,
    providerOptions: withProviderDefaults(model, options.providerOptions),
  });
  return {
    specificationVersion: model.specificationVersion,
    provider: model.provider,
    modelId: model.modelId,
    window,
    doGenerate: (options) => model.doGenerate(filled(options)),
    doStream: (options) => model.doStream(filled(options)),
  };
}
