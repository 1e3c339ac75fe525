// From the name of a model, as a user writes it, to the model.
import { SurefootError } from "../../core/errors.js";
import type { Model } from "../../core/model.js";
import type { DownloadOptions } from "../local/download.js";
import { type Endpoint, HOSTED, hosted, openaiCompatible } from "./providers.js";
import { type ModelSpec, settingsOf } from "./settings.js";

export type { ModelSpec };

type ModelOptions = DownloadOptions & {
  /** Where a named provider's key is read. */
  env?: Record<string, string | undefined>;
};

export async function modelFrom(spec: ModelSpec, options: ModelOptions = {}): Promise<Model> {
  const { env = process.env, folder, onProgress } = options;
  const { provider, name, baseURL, apiKey, headers, window, threads } = settingsOf(spec);
  if (provider === "local") {
    const { local } = await import("../local/index.js");
    return local(name, { window, threads, folder, onProgress });
  }
  if (!name) throw new SurefootError("config", `The model needs a name, as in "${provider ?? "openai"}:NAME".`);
  const endpoint = (url: string, key: string | undefined): Endpoint => ({ baseURL: url, apiKey: key, headers, window });
  if (provider === undefined) {
    if (baseURL) return openaiCompatible(name, endpoint(baseURL, apiKey));
    throw new SurefootError("config", `The model "${name}" needs a baseURL or a provider.`);
  }
  // The key in the environment belongs to the provider's own address, so another address gets only its own key.
  if (baseURL) return hosted(provider, name, endpoint(baseURL, apiKey));
  const { keyNames, urlName, url } = HOSTED[provider];
  const key = apiKey || keyNames.map((keyName) => env[keyName]).find(Boolean);
  if (!key) throw new SurefootError("config", `The model "${provider}:${name}" needs a key. Set ${keyNames[0]}.`);
  const address = env[urlName]?.trim() || url;
  return hosted(provider, name, endpoint(provider === "anthropic" ? withVersion(address) : address, key));
}

/** Anthropic's own clients add `/v1` to ANTHROPIC_BASE_URL, and the AI SDK does not. Both ways of writing it work. */
function withVersion(address: string): string {
  return `${address.replace(/(\/v1)?\/*$/, "")}/v1`;
}
