import { resolve } from "node:path";
import type { EmbeddingModelV3 } from "@ai-sdk/provider";
import { errorMessage, SurefootError } from "../../core/errors.js";
import { type DownloadOptions, defaultFolder, progressBar } from "./download.js";
import { optionalPackage } from "./optional.js";

type Extractor = (texts: string[], options: { pooling: "mean"; normalize: true }) => Promise<{ tolist(): number[][] }>;

/** The part of Transformers.js that is used here. */
type Transformers = {
  pipeline(
    task: "feature-extraction",
    name: string,
    options: {
      dtype: "fp32";
      cache_dir: string;
      progress_callback(news: { status: string; file?: string; loaded: number; total: number }): void;
    },
  ): Promise<Extractor>;
};

/** An AI SDK embedding model that runs in this process. `name` is an ONNX model on Hugging Face, or a folder. */
export function localEmbedding(name = "Xenova/all-MiniLM-L6-v2", options: DownloadOptions = {}): EmbeddingModelV3 {
  let loading: Promise<Extractor> | undefined;
  return {
    specificationVersion: "v3",
    provider: "surefoot.local",
    modelId: name,
    maxEmbeddingsPerCall: 64,
    supportsParallelCalls: false,
    async doEmbed({ values, abortSignal }) {
      loading ??= load(name, options).catch((error) => {
        loading = undefined;
        throw error;
      });
      const extract = await loading;
      abortSignal?.throwIfAborted();
      return { embeddings: (await extract(values, { pooling: "mean", normalize: true })).tolist(), warnings: [] };
    },
  };
}

async function load(name: string, { folder = defaultFolder(), onProgress = progressBar() }: DownloadOptions) {
  const { pipeline } = await optionalPackage<Transformers>("@huggingface/transformers", "4", "The embedding model");
  try {
    return await pipeline("feature-extraction", name, {
      dtype: "fp32",
      cache_dir: resolve(folder),
      progress_callback({ status, file, loaded, total }) {
        if (status === "progress" && file?.endsWith(".onnx")) onProgress({ name, done: loaded, total });
      },
    });
  } catch (cause) {
    throw new SurefootError("config", `Cannot load the embedding model ${name}: ${errorMessage(cause)}`, { cause });
  }
}
