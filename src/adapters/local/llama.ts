// The part of node-llama-cpp that is used here. It is spelled out because Surefoot builds without that package.
import { optionalPackage } from "./optional.js";

export type Turn = { type: "system" | "user"; text: string } | { type: "model"; response: string[] };

export type Sampling = { temperature?: number; topK?: number; topP?: number; seed?: number };

/** The tokens that a model has read, with its state after each. */
export type Sequence = {
  readonly contextSize: number;
  readonly nextTokenIndex: number;
  adaptStateToTokens(tokens: number[], allowShift: false): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[]): Promise<void>;
  evaluate(tokens: number[], options: Sampling & { grammarEvaluationState?: object }): AsyncIterable<number>;
  controlledEvaluate(
    input: [number, { generateNext: { probabilities: true } }][],
  ): Promise<{ next: { probabilities: Map<number, number> } }[]>;
};

export type Weights = {
  readonly trainContextSize: number;
  readonly tokenizer: unknown;
  readonly tokens: { bos: number | null; shouldPrependBosToken: boolean };
  tokenize(text: string): number[];
  isEogToken(token: number): boolean;
  detokenize(tokens: number[], specialTokens: boolean, before?: number[]): string;
  createContext(options: { contextSize: number; threads?: number }): Promise<{ getSequence(): Sequence }>;
  dispose(): Promise<void>;
};

export type Llama = {
  loadModel(options: { modelPath: string }): Promise<Weights>;
  createGrammar(options: { grammar: string }): Promise<object>;
};

export type LlamaPackage = {
  getLlama(options: { build: "never"; progressLogs: false; logLevel: "disabled" }): Promise<Llama>;
  resolveModelFile(
    uri: string,
    options: {
      directory: string;
      cli: false;
      deleteTempFileOnCancel: false;
      signal?: AbortSignal;
      onProgress(status: { totalSize: number; downloadedSize: number }): void;
    },
  ): Promise<string>;
  resolveChatWrapper(
    model: Weights,
    options: object,
  ): {
    generateContextState(options: { chatHistory: object[] }): {
      contextText: { tokenize(tokenizer: unknown): number[] };
    };
  };
  LlamaGrammarEvaluationState: new (options: { model: Weights; grammar: object }) => object;
};

export function llamaPackage(): Promise<LlamaPackage> {
  return optionalPackage("node-llama-cpp", "3.21.1", "The embedded model");
}
