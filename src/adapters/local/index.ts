import { basename } from "node:path";
import { SurefootError } from "../../core/errors.js";
import type { DownloadOptions } from "./download.js";
import { loadEngine } from "./load.js";
import { LocalModel } from "./model.js";

export { localEmbedding } from "./embedding.js";

export type LocalOptions = DownloadOptions & {
  /** Tokens that fit in one context, 8,192 by default. Memory grows with it. */
  window?: number;
  /** CPU threads, by default half as many as there are CPUs. */
  threads?: number;
};

/** Trained to call tools, under the Apache licence, published by its makers, and small enough for a laptop. */
const DEFAULT_MODEL = "Qwen/Qwen3-4B-GGUF:Q4_K_M";

/** An AI SDK language model that runs in this process. `name` is a GGUF file or a Hugging Face name. */
export function local(name: string = DEFAULT_MODEL, options: LocalOptions = {}): LocalModel {
  const { window = 8192, threads } = options;
  for (const [key, value] of Object.entries({ window, threads })) {
    if (value === undefined || (Number.isSafeInteger(value) && value > 0)) continue;
    throw new SurefootError("config", `The embedded model's ${key} must be a whole number above 0, not ${value}.`);
  }
  const id = /\.gguf$/i.test(name) ? basename(name) : name;
  return new LocalModel(id, window, (signal) => loadEngine(name, { ...options, window }, signal));
}
