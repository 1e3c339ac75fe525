// Tells a step's keys from its notes, and both from a key that was mistyped.
import { distance } from "fastest-levenshtein";
import { clip } from "../../core/show.js";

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
  "digest",
  "retry",
  "else",
  "optional",
  "undo",
] as const;

export type Key = (typeof KEYS)[number];

/** Words that people and models reach for in place of a key. */
const MEANT = new Map<string, Key>(
  Object.entries({
    when: "if,condition,only if,only when,run if,run_if,only_if,guard",
    after: "depends,depends on,depends_on,dependencies,needs,wait for",
    for: "each,foreach,for each,for_each,loop,repeat",
    call: "tool call,tool_call",
    retry: "retries,attempts,tries",
    else: "fallback,otherwise,on error",
    undo: "rollback,revert,compensate",
    expect: "assert,ensure,ensures",
    requires: "precondition,preconditions",
  }).flatMap(([key, words]) => words.split(",").map((word) => [word, key as Key] as const)),
);

const OPPOSITES = ["unless", "skip if", "skip_if", "skip when", "skip", "except if", "except when", "not if", "if not"];
/** Switches of other formats. As notes they would leave a call to run unasked. */
const SWITCHES = /^(?:(?:needs?|requires?)[ _]?)?(?:approv(?:al|e)|confirm(?:ation)?)(?:[ _]?required)?$/;
const CALL_PARTS = ["tool", "args", "arguments", "params", "parameters"];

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
  // "Output: a list for the accountant" says what a model should give, and is no type.
  if (key === "output" && /\s|[^\0-\x7f]/.test(value) && isProse(text)) return undefined;
  // Plans of the first release could have a note such as "Digest: send it weekly".
  if (key === "digest" && !/^`?[0-9a-f]{16}`?$/.test(value)) return undefined;
  // In `call: a.b()` the backticks hold the key too.
  return key && { key, value: text.startsWith("`") && !closed ? value.replace(/`$/, "") : value };
}

/** Why a list item that sets no key looks as if it was meant to. */
export function slipIn(text: string): string | undefined {
  const [, written, , given = ""] = LABEL.exec(text) ?? [];
  const label = written?.toLowerCase();
  if (label && OPPOSITES.includes(label) && (label !== "skip" || isCode(given))) {
    const condition = clip(given.replaceAll("`", "").trim(), 80) || "…";
    return `"${label}" is not a key. "when" says when a step runs, so write the opposite: when: \`!(${condition})\`.`;
  }
  const setting = given.replaceAll("`", "").trim().toLowerCase();
  if (label && SWITCHES.test(label) && /^(true|yes|required|always)$/.test(setting)) {
    return `"${label}" is not a key, so nobody would be asked. Set "approval" in the tool's contract, or add a step with "ask".`;
  }
  if (/^(?:(?:skip|skipped|disabled):(?:true|yes)|enabled:(?:false|no))$/.test(`${label}:${setting}`)) {
    return `"${label}" is not a key, so the step would run. To leave it out, write when: \`false\`.`;
  }
  if (label && CALL_PARTS.includes(label)) {
    const tool = (label === "tool" && /[\w.-]+/.exec(given)?.[0]) || "the_tool";
    const open = label === "tool" ? ` To let a model make the call, write "tools: ${tool}".` : "";
    return `"${label}" is not a key. Write the tool and its arguments together: call: \`${tool}({ name: "value" })\`.${open}`;
  }
  const meant = label === undefined || ORDINARY.has(label) ? undefined : (MEANT.get(label) ?? keyNear(label));
  if (meant && meant !== label) return `"${label}" is not a key. Did you mean "${meant}"? Begin a note with "Note:".`;
  const [, word = "", assigned, following = ""] = UNLABELLED.exec(text) ?? [];
  const key = keyNamed(word.toLowerCase()) ?? (word.toLowerCase() === "if" ? "when" : undefined);
  const isMeant =
    assigned !== undefined ||
    LOOKS_LIKE_CODE.test(following) ||
    OPERATOR.test(following) ||
    (key === "id" && /^\S+$/.test(following));
  return key && key !== "digest" && isMeant
    ? `A key needs a colon. Write "${key}: …", or begin a note with "Note:".`
    : undefined;
}

function keyNear(word: string): Key | undefined {
  const letters = (text: string) => [...text].sort().join("");
  return KEYS.filter((key) => key !== "digest").find(
    (key) => distance(word, key) <= (key.length > 5 ? 2 : 1) || letters(word) === letters(key),
  );
}

export function looksLikeCode(value: string): boolean {
  return LOOKS_LIKE_CODE.test(value);
}

const isCode = (value: string) => /^[`{]/.test(value) || looksLikeCode(value) || OPERATOR.test(value);

/** Whether a line outside any step only starts like a key, as "Tools: a hammer" does. A condition is never prose. */
export function isProse(text: string): boolean {
  const [, label = "", , value = ""] = LABEL.exec(text) ?? [];
  return /^[A-Z]/.test(label) && label.toLowerCase() !== "when" && !isCode(value);
}
