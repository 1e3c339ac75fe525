import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { errorMessage, SurefootError } from "../../core/errors.js";
import { type DownloadOptions, defaultFolder, progressBar } from "./download.js";
import { Engine } from "./engine.js";
import { type LlamaPackage, llamaPackage, type Turn } from "./llama.js";

export type LoadOptions = DownloadOptions & { window: number; threads?: number };

/** Thinking aloud takes minutes on a CPU, and a grammar would cut it short. */
const TEMPLATE_OPTIONS = { warningLogs: false, customWrapperSettings: { qwen: { thoughts: "discourage" } } };

export async function loadEngine(name: string, options: LoadOptions, signal?: AbortSignal): Promise<Engine> {
  const source = sourceOf(name);
  const library = await llamaPackage();
  const modelPath = "file" in source ? source.file : await download(library, source.uri, options, signal);
  try {
    // Left to itself the library would fetch llama.cpp's source and compile it, and would log to standard output.
    const llama = await library.getLlama({ build: "never", progressLogs: false, logLevel: "disabled" });
    const weights = await llama.loadModel({ modelPath });
    const contextSize = Math.min(options.window, weights.trainContextSize);
    // Threads spin while they wait for each other, so one more than the idle cores makes a reply many times slower.
    const { threads = Math.ceil(availableParallelism() / 2) } = options;
    const context = await weights.createContext({ contextSize, threads });
    const template = library.resolveChatWrapper(weights, TEMPLATE_OPTIONS);
    return new Engine({
      weights,
      sequence: context.getSequence(),
      chat: (turns) =>
        template
          .generateContextState({ chatHistory: turns.map(withListTokens) })
          .contextText.tokenize(weights.tokenizer),
      grammar: async (grammar) =>
        new library.LlamaGrammarEvaluationState({ model: weights, grammar: await llama.createGrammar({ grammar }) }),
    });
  } catch (cause) {
    const advice = "It must be a whole GGUF file that fits in memory.";
    throw new SurefootError("config", `Cannot load the model ${modelPath}: ${sentence(cause)} ${advice}`, { cause });
  }
}

/** Some models have a control token for each tag round the tool list, and make no call without them. */
function withListTokens(turn: Turn): object {
  if (turn.type !== "system") return turn;
  const pieces = turn.text.split(/(<\/?tools>)/);
  return { ...turn, text: pieces.map((value, n) => (n % 2 ? { type: "specialTokensText", value } : value)) };
}

/** A file, or a Hugging Face name: `OWNER/REPO`, with `:QUANT` or `/FILE.gguf` after it if wished. */
export function sourceOf(name: string): { file: string } | { uri: string } {
  if (existsSync(name)) return { file: resolve(name) };
  if (name.startsWith("hf:")) return { uri: name };
  // A mistyped path must not be sent to the hub as a name, so one that ends like a file needs its `hf:`.
  if (/^\w[\w.-]*\/\w[\w.-]*(:\w+)?$/.test(name) && !/\.gguf$/i.test(name)) return { uri: `hf:${name}` };
  throw new SurefootError(
    "config",
    `There is no model file ${resolve(name)}. Name a GGUF file, or a Hugging Face repository as OWNER/REPO:QUANT.`,
  );
}

async function download(library: LlamaPackage, uri: string, options: LoadOptions, signal?: AbortSignal) {
  const { folder = defaultFolder(), onProgress = progressBar() } = options;
  try {
    return await library.resolveModelFile(uri, {
      directory: resolve(folder),
      cli: false,
      deleteTempFileOnCancel: false,
      signal,
      onProgress: ({ downloadedSize, totalSize }) => onProgress({ name: uri, done: downloadedSize, total: totalSize }),
    });
  } catch (cause) {
    signal?.throwIfAborted();
    const advice = "Check the name and the connection, or name a GGUF file as local:FILE.";
    throw new SurefootError("config", `Cannot download the model ${uri}: ${sentence(cause)} ${advice}`, { cause });
  }
}

function sentence(cause: unknown): string {
  return errorMessage(cause).replace(/\.?\s*$/, ".");
}
