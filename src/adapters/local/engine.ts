import { SAMPLE_TOKENS, type Sample } from "../../strategies/grounded/scorer.js";
import { type Branch, depthFirst, grow, sharedLength, shareOut } from "./branches.js";
import type { Sampling, Sequence, Turn, Weights } from "./llama.js";

export type EngineParts = {
  weights: Weights;
  sequence: Sequence;
  /** A conversation in the model's own template. Text never turns into the tokens that open and close its turns. */
  chat(turns: Turn[]): number[];
  grammar(gbnf: string): Promise<object>;
};

export type Writing = Sampling & {
  grammar?: string;
  maxTokens?: number;
  signal?: AbortSignal;
  onText(text: string): void;
};

export type Written = { input: number; cached: number; output: number; cutOff: boolean };

/** Tokens read between two looks at the abort signal. */
const BATCH = 128;
/** A prompt must leave at least this many tokens for the reply. */
const LEAST_ROOM = 32;
/** The smallest number that llama.cpp's probabilities can hold. Rarer tokens are given it, so that sums stay finite. */
const LEAST_PROBABILITY = 1e-45;

/** A loaded model. It keeps the tokens that it last read, so it serves one request at a time. */
export class Engine {
  readonly #parts: EngineParts;

  constructor(parts: EngineParts) {
    this.#parts = parts;
  }

  get window(): number {
    return this.#parts.sequence.contextSize;
  }

  async reply(turns: Turn[], { grammar, maxTokens, signal, onText, ...sampling }: Writing): Promise<Written> {
    const { weights, sequence } = this.#parts;
    const prompt = this.#parts.chat(turns);
    this.#mustFit(prompt.length);
    const grammarEvaluationState = grammar === undefined ? undefined : await this.#parts.grammar(grammar);
    const cached = await this.#read(prompt.slice(0, -1), signal);
    // Past its window the library would silently forget the start of the prompt.
    const room = Math.min(maxTokens ?? this.window, this.window - prompt.length - 2);
    const tokens = [...prompt];
    let told = tokens.length;
    const ending = (cutOff: boolean) => ({
      input: prompt.length,
      cached,
      output: tokens.length - prompt.length,
      cutOff,
    });
    for await (const token of sequence.evaluate(prompt.slice(-1), { ...sampling, grammarEvaluationState })) {
      signal?.throwIfAborted();
      tokens.push(token);
      const text = weights.detokenize(tokens.slice(told), true, tokens.slice(Math.max(0, told - 3), told));
      // One character may take several tokens.
      if (!text.endsWith("\ufffd")) {
        told = tokens.length;
        onText(text);
      }
      if (tokens.length - prompt.length >= room) return ending(true);
    }
    return ending(false);
  }

  /** Reads the prefix once, and each run of tokens that continuations share once. */
  async score(prefix: string, continuations: readonly string[], signal?: AbortSignal) {
    // A token may span the seam, so each text is split as a whole.
    const stem = this.#tokens(prefix);
    const texts = continuations.map((text) => this.#tokens(prefix + text));
    const start = texts.reduce((least, text) => Math.min(least, sharedLength(stem, text)), stem.length);
    if (start === 0) throw new Error("Scoring needs a prefix of at least one token.");
    const root: Branch = { logProbability: 0, next: new Map() };
    const paths = texts.map((text) => grow(root, text.slice(start)));
    let read = start;
    for (const index of depthFirst(texts)) {
      const [text, path] = [texts[index] as number[], paths[index] as Branch[]];
      const known = path.findIndex((branch) => branch.logProbability === undefined) - 1;
      if (known < 0) continue;
      this.#mustFit(text.length);
      const outputs = await this.#predict(text.slice(0, -1), start + known - 1, signal);
      read += outputs.length;
      for (const [at, next] of outputs.entries()) {
        const from = path[known + at] as Required<Branch>;
        for (const [token, branch] of from.next) {
          branch.logProbability = from.logProbability + Math.log(next.get(token) || LEAST_PROBABILITY);
        }
      }
    }
    return { logProbabilities: paths.map((path) => path.at(-1)?.logProbability ?? 0), read };
  }

  /** Draws that start alike are carried on together, so ten cost little more than the distinct ones among them. */
  async sample(prefix: string, count: number, signal?: AbortSignal) {
    const { weights } = this.#parts;
    const prompt = this.#tokens(prefix);
    const samples: Sample[] = [];
    let written = 0;
    this.#mustFit(prompt.length);
    const draw = async (tokens: number[], draws: number, logProbability: number): Promise<void> => {
      const text = weights.detokenize(tokens, false, prompt.slice(-3));
      const ended = tokens.length > 0 && weights.isEogToken(tokens.at(-1) as number);
      if (ended || text.includes("\n") || tokens.length >= SAMPLE_TOKENS) {
        samples.push({ text: text.split("\n")[0] as string, meanLogProbability: logProbability / tokens.length });
        return;
      }
      const all = [...prompt, ...tokens];
      const [next = new Map<number, number>()] = await this.#predict(all, all.length - 1, signal);
      written += 1;
      const shares = shareOut(next, draws).map(([token, share]) => [token, share, next.get(token) ?? 0] as const);
      for (const [token, share, chance] of shares)
        await draw([...tokens, token], share, logProbability + Math.log(chance));
    };
    await draw([], count, 0);
    return { samples, read: prompt.length, written };
  }

  dispose(): Promise<void> {
    return this.#parts.weights.dispose();
  }

  /** The probabilities of the next token after each of `tokens`, starting with the one at `from`. */
  async #predict(tokens: number[], from: number, signal?: AbortSignal): Promise<Map<number, number>[]> {
    await this.#read(tokens.slice(0, from), signal);
    const outputs = await this.#parts.sequence.controlledEvaluate(
      tokens.slice(from).map((token) => [token, { generateNext: { probabilities: true } }]),
    );
    return outputs.map(({ next }) => next.probabilities);
  }

  /** Leaves the model having read exactly `tokens`, and tells how many of them it had read already. */
  async #read(tokens: number[], signal?: AbortSignal): Promise<number> {
    const { sequence } = this.#parts;
    signal?.throwIfAborted();
    await sequence.adaptStateToTokens(tokens, false);
    const kept = sequence.nextTokenIndex;
    for (let at = kept; at < tokens.length; at += BATCH) {
      await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(at, at + BATCH));
      signal?.throwIfAborted();
    }
    return kept;
  }

  #tokens(text: string): number[] {
    const { weights } = this.#parts;
    const { bos, shouldPrependBosToken } = weights.tokens;
    return [...(shouldPrependBosToken && bos !== null ? [bos] : []), ...weights.tokenize(text)];
  }

  #mustFit(tokens: number): void {
    if (tokens + LEAST_ROOM <= this.window) return;
    // These are the providers' words for it, on which a run starts a new context.
    throw new Error(`Context length exceeded: the prompt has ${tokens} tokens and the window is ${this.window}.`);
  }
}
