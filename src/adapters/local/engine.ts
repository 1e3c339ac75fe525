import { SAMPLE_TEMPERATURE, SAMPLE_TOKENS, type Sample } from "../../grounded/scorer.js";
import type { Sampling, Sequence, Turn, Weights } from "./llama.js";

export type EngineParts = {
  weights: Weights;
  sequence: Sequence;
  /** A conversation in the model's own template. Text never turns into the template's control tokens. */
  chat(turns: Turn[]): number[];
  grammar(gbnf: string): Promise<object>;
};

export type Writing = Sampling & {
  grammar?: string;
  maxTokens?: number;
  signal?: AbortSignal;
  /** Hears each new piece of text, and returns true to stop there. */
  onText(text: string): boolean;
};

export type Written = { input: number; cached: number; output: number; cutOff: boolean };

/** The continuations that share their first tokens, with the log-probability of those tokens once it is known. */
type Branch = { logProbability?: number; next: Map<number, Branch> };

/** Tokens read between two looks at the abort signal. */
const BATCH = 128;
/** A page must leave at least this many tokens for the reply. */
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

  reply(turns: Turn[], writing: Writing): Promise<Written> {
    return this.#write(this.#parts.chat(turns), writing);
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
      await this.#read(text.slice(0, start + known - 1), signal);
      const rest = text.slice(start + known - 1, -1);
      const outputs = await this.#parts.sequence.controlledEvaluate(
        rest.map((token) => [token, { generateNext: { probabilities: true } }]),
      );
      read += rest.length;
      for (const [at, { next }] of outputs.entries()) {
        const from = path[known + at] as Required<Branch>;
        for (const [token, branch] of from.next) {
          branch.logProbability = from.logProbability + Math.log(next.probabilities.get(token) || LEAST_PROBABILITY);
        }
      }
    }
    return { logProbabilities: paths.map((path) => path.at(-1)?.logProbability ?? 0), read };
  }

  async sample(prefix: string, count: number, signal?: AbortSignal) {
    const prompt = this.#tokens(prefix);
    const lines = new Set<string>();
    let written = 0;
    for (let seed = 1; seed <= count; seed++) {
      let text = "";
      const onText = (piece: string) => {
        text += piece;
        return piece.includes("\n");
      };
      const temperature = count === 1 ? 0 : SAMPLE_TEMPERATURE;
      written += (await this.#write(prompt, { temperature, seed, maxTokens: SAMPLE_TOKENS, signal, onText })).output;
      lines.add(text.split("\n")[0] as string);
    }
    const texts = [...lines];
    const { logProbabilities } = await this.score(prefix, texts, signal);
    const samples = texts.map((text, at): Sample => {
      const length = Math.max(1, this.#tokens(prefix + text).length - prompt.length);
      return { text, meanLogProbability: (logProbabilities[at] as number) / length };
    });
    return { samples, read: prompt.length, written };
  }

  dispose(): Promise<void> {
    return this.#parts.weights.dispose();
  }

  async #write(prompt: number[], { grammar, maxTokens, signal, onText, ...sampling }: Writing): Promise<Written> {
    const { weights, sequence } = this.#parts;
    this.#mustFit(prompt.length);
    const grammarEvaluationState = grammar === undefined ? undefined : await this.#parts.grammar(grammar);
    const cached = await this.#read(prompt.slice(0, -1), signal);
    // Past its window the library would silently forget the start of the page.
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
        if (onText(text)) break;
      }
      if (tokens.length - prompt.length >= room) return ending(true);
    }
    return ending(false);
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
    // These are the providers' words for it, on which a run starts a fresh page.
    throw new Error(`Context length exceeded: the page has ${tokens} tokens and the window is ${this.window}.`);
  }
}

function sharedLength(a: number[], b: number[]): number {
  const differs = a.findIndex((token, at) => token !== b[at]);
  return differs < 0 ? a.length : differs;
}

/** The branches from the root to the end of `tokens`, made where they are missing. */
function grow(root: Branch, tokens: number[]): Branch[] {
  const path = [root];
  let at = root;
  for (const token of tokens) {
    const branch = at.next.get(token) ?? { next: new Map() };
    at.next.set(token, branch);
    path.push(branch);
    at = branch;
  }
  return path;
}

/** An order in which texts that start alike follow each other. */
function depthFirst(texts: number[][]): number[] {
  return [...texts.keys()].sort((first, second) => {
    const [a, b] = [texts[first] as number[], texts[second] as number[]];
    const at = sharedLength(a, b);
    return (a[at] ?? -1) - (b[at] ?? -1);
  });
}
