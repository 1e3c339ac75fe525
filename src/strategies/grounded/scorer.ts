/** A piece of text that a model wrote, with the mean log-probability of its tokens. */
export type Sample = { text: string; meanLogProbability: number };

/** Input and output tokens. */
type Tokens = [number, number];

/** A model that continues plain text and tells how probable the text is. A chat API cannot do this. */
export type Scorer = {
  readonly modelId: string;
  /** For each continuation, the sum of the log-probabilities of its tokens after `prefix`. */
  score(request: {
    prefix: string;
    continuations: readonly string[];
    signal?: AbortSignal;
  }): Promise<{ logProbabilities: number[]; tokens: Tokens }>;
  /** `count` ways to finish the last line of `prefix`. A single one is the most likely; more are sampled. */
  sample(request: {
    prefix: string;
    count: number;
    signal?: AbortSignal;
  }): Promise<{ samples: Sample[]; tokens: Tokens }>;
};

/** A step is a few words, so a longer line is cut. */
export const SAMPLE_TOKENS = 24;
export const SAMPLE_TEMPERATURE = 0.6;

export function isScorer(model: object | undefined): model is Scorer {
  return typeof (model as Partial<Scorer> | undefined)?.score === "function";
}
