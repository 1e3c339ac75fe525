// How a user names a model.
import { SurefootError } from "../../core/errors.js";
import { suggest } from "../../core/nearest.js";

export const PROVIDER_NAMES = ["anthropic", "openai", "google", "local"] as const;

export type ModelSettings = {
  /** Without it, `baseURL` is an endpoint that speaks OpenAI's Chat Completions. */
  provider?: (typeof PROVIDER_NAMES)[number];
  name?: string;
  baseURL?: string;
  apiKey?: string;
  headers?: Record<string, string>;
  /** Tokens that fit in one context. */
  window?: number;
  /** For the embedded model. */
  threads?: number;
};

/** `"anthropic:NAME"`, `"openai:NAME"`, `"google:NAME"`, `"local"`, `"local:FILE-OR-HF-NAME"`, or settings. */
export type ModelSpec = string | ModelSettings;

export function settingsOf(spec: ModelSpec): ModelSettings {
  if (typeof spec !== "string") return spec;
  const [prefix = "", ...rest] = spec.split(":");
  const provider = PROVIDER_NAMES.find((known) => known === prefix.trim().toLowerCase());
  if (provider) return { provider, name: rest.join(":").trim() || undefined };
  const isUrl = /^https?$/i.test(prefix);
  const hint = rest.length > 0 && !isUrl ? suggest(prefix, PROVIDER_NAMES) : "";
  throw new SurefootError(
    "config",
    `${isUrl ? "A URL" : `"${spec}"`} names no provider.${hint} Write anthropic:NAME, openai:NAME, google:NAME or local. ` +
      "For any other endpoint put model: { baseURL, name } in the config.",
  );
}
