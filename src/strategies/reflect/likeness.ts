// How alike two goals are, and whether two lessons say the same.
import { splitTerms, wordsOf } from "../../core/terms.js";

/** From 0, for no term in common, to 1: the cosine of the two sets, where `text` counts as at most `longest` terms. */
export function likeness(terms: ReadonlySet<string>, text: string, longest = Number.POSITIVE_INFINITY): number {
  const others = splitTerms(text);
  const shared = others.filter((term) => terms.has(term)).length;
  return shared && shared / Math.sqrt(terms.size * Math.max(Math.min(others.length, longest), shared));
}

/** The share of their pairs of words that two wordings of one lesson have in common, at least. */
const NEAR = 0.7;
const DECISIVE =
  /\p{N}+|\b(?:not|no|never|avoid|without|before|after)\b|n['’]t\b|[不别勿没前后一二三四五六七八九十]/giu;

export function sayTheSame(one: string, other: string): boolean {
  // "Dial 3" and "Do not dial 7" are close in words and far apart in meaning.
  const decisive = (text: string) => [...new Set(text.toLowerCase().match(DECISIVE))].join();
  if (decisive(one) !== decisive(other)) return false;
  const [ours, theirs] = [wordPairs(one), wordPairs(other)];
  const shared = [...ours].filter((pair) => theirs.has(pair)).length;
  return ours.size === 0 ? one === other : (2 * shared) / (ours.size + theirs.size) >= NEAR;
}

/** Pairs keep the order of words, which a bag of them would lose. */
function wordPairs(text: string): Set<string> {
  return new Set(wordsOf(text).map((word, at, words) => `${words[at - 1] ?? ""} ${word}`));
}
