// Texts as a tree of tokens, so that what they share is computed once.
import { SAMPLE_TEMPERATURE } from "../../strategies/grounded/scorer.js";

/** The continuations that share their first tokens, with the log-probability of those tokens once it is known. */
export type Branch = { logProbability?: number; next: Map<number, Branch> };

export function sharedLength(a: number[], b: number[]): number {
  const differs = a.findIndex((token, at) => token !== b[at]);
  return differs < 0 ? a.length : differs;
}

/** The branches from the root to the end of `tokens`, made where they are missing. */
export function grow(root: Branch, tokens: number[]): Branch[] {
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
export function depthFirst(texts: number[][]): number[] {
  return [...texts.keys()].sort((first, second) => {
    const [a, b] = [texts[first] as number[], texts[second] as number[]];
    const at = sharedLength(a, b);
    return (a[at] ?? -1) - (b[at] ?? -1);
  });
}

/** Only this many of the likeliest tokens are drawn. */
const TOP = 40;

/**
 * How many of `draws` go to each token. They are spread evenly over the probabilities, with no random numbers, so
 * that a run can be repeated. `probabilities` has the likeliest token first, which gets a lone draw.
 */
export function shareOut(probabilities: Map<number, number>, draws: number): [token: number, draws: number][] {
  const weights: [number, number][] = [];
  for (const [token, chance] of probabilities) {
    if (weights.push([token, chance ** (1 / SAMPLE_TEMPERATURE)]) === (draws === 1 ? 1 : TOP)) break;
  }
  const total = weights.reduce((sum, [, weight]) => sum + weight, 0);
  let [passed, given] = [0, 0];
  return weights.flatMap(([token, weight]): [number, number][] => {
    passed += weight;
    const share = Math.round((passed / total) * draws) - given;
    given += share;
    return share > 0 ? [[token, share]] : [];
  });
}
