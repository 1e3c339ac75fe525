// Tells a step's keys from its notes, and both from a key that was mistyped.
import { distance } from "fastest-levenshtein";

/** In the order in which a plan is written. */
export const KEYS = [
  "id",
  "after",
  "for",
  "when",
  "requires",
  "call",
  "ask",
  "tools",
  "output",
  "expect",
  "retry",
  "else",
  "optional",
  "undo",
] as const;

export type Key = (typeof KEYS)[number];

/** Words that people and models reach for in place of a key. */
const MEANT = new Map<string, Key>(
  Object.entries({
    when: "if,unless,condition,only if,only when,skip if",
    after: "depends,depends on,depends_on,dependencies,needs,wait for",
    for: "each,foreach,for each,for_each,loop,repeat",
    call: "args,arguments,params,parameters,tool call",
    retry: "retries,attempts,tries",
    else: "fallback,otherwise,on error",
    undo: "rollback,revert,compensate",
    expect: "assert,ensure,ensures",
    requires: "precondition,preconditions",
  }).flatMap(([key, words]) => words.split(",").map((word) => [word, key as Key] as const)),
);

/** Words one slip away from a key that begin an ordinary note. */
const ORDINARY = new Set(["task", "all"]);

const LABEL = /^(?:\*\*|__|[*_`])?([a-zａ-ｚ][a-zａ-ｚ_ ]{0,19}?)(\*\*|__|[*_`])? ?[:：](?:\*\*|__)?\s*(.*)$/is;
const UNLABELLED = /^([a-z]+)(?:\s*[=;]\s*(.+)|\s+(.+))$/is;
const LOOKS_LIKE_CODE = /^`[^`]*`$|^[\w.]+\(.*\)$|^[\w.]+ ?(?:[<>]=?|[=!]==?) ?\S+$|^\w+ of [\w.]+$|^\d+$/s;

const OPERATOR = /\s[<>]=?\s|[=!]==?|&&|\|\|/;

const keyNamed = (word: string) => KEYS.find((key) => key === word);

/** The key that a list item sets, with its value as written. */
export function keyIn(text: string): { key: Key; value: string } | undefined {
  if (/^optional$/i.test(text)) return { key: "optional", value: "true" };
  const [, label = "", closed, value = ""] = LABEL.exec(text) ?? [];
  const key = keyNamed(label.normalize("NFKC").toLowerCase());
  // In `call: a.b()` the backticks hold the key too.
  return key && { key, value: text.startsWith("`") && !closed ? value.replace(/`$/, "") : value };
}

/** Why a list item that sets no key looks as if it was meant to. */
export function slipIn(text: string): string | undefined {
  const label = LABEL.exec(text)?.[1]?.toLowerCase();
  const meant = label === undefined || ORDINARY.has(label) ? undefined : (MEANT.get(label) ?? keyNear(label));
  if (meant) return `"${label}" is not a key. Did you mean "${meant}"? Begin a note with "Note:".`;
  const [, word = "", assigned, following = ""] = UNLABELLED.exec(text) ?? [];
  const key = keyNamed(word.toLowerCase()) ?? (word.toLowerCase() === "if" ? "when" : undefined);
  const isCode =
    assigned !== undefined ||
    LOOKS_LIKE_CODE.test(following) ||
    OPERATOR.test(following) ||
    (key === "id" && /^\S+$/.test(following));
  return key && isCode ? `A key needs a colon. Write "${key}: …", or begin a note with "Note:".` : undefined;
}

function keyNear(word: string): Key | undefined {
  const letters = (text: string) => [...text].sort().join("");
  return KEYS.find((key) => distance(word, key) <= (key.length > 5 ? 2 : 1) || letters(word) === letters(key));
}

export function looksLikeCode(value: string): boolean {
  return LOOKS_LIKE_CODE.test(value);
}
