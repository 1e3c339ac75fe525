import { SurefootError } from "./errors.js";
import { canonical, isObject, type Json, type JsonObject, parseJson } from "./json.js";

/** An argument of a fact as it is written: a literal, or a name such as `item` or `result.owner`. */
export type Term = { value: Json } | { path: string[] };

/** A fact as a contract writes it: `counted(item)`, `not open()`. */
export type FactPattern = { name: string; terms: Term[]; negated: boolean };

/** A fact about known values. */
export type Fact = { name: string; args: Json[]; negated: boolean };

const FACT = /^(not\s+|!\s*)?([\p{L}_][\p{L}\p{N}_.-]*)\s*\((.*)\)$/isu;
const TERM = /\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\s,"'()][^,"'()]*?)\s*(?:,|$)/suy;

/** The pattern that a text spells, or `undefined` if it is not of the form `name(args)`. */
export function readFact(text: string): FactPattern | undefined {
  const [, not, name, inside = ""] = FACT.exec(text.trim()) ?? [];
  if (name === undefined) return undefined;
  const list = inside.trim();
  const terms: Term[] = [];
  for (let at = 0; at < list.length; at = TERM.lastIndex) {
    TERM.lastIndex = at;
    const term = TERM.exec(list)?.[1];
    if (term === undefined) return undefined;
    terms.push(parseTerm(term));
  }
  return { name, terms, negated: not !== undefined };
}

export function parseFact(text: string): FactPattern {
  const pattern = readFact(text);
  if (pattern) return pattern;
  throw new SurefootError("config", `"${text}" is not a fact. Write it as name(arguments), such as counted(item).`);
}

function parseTerm(text: string): Term {
  if (text.startsWith("'")) return { value: text.slice(1, -1).replace(/\\(.)/gs, "$1") };
  const value = parseJson(text);
  return value === undefined ? { path: text.split(".") } : { value };
}

/** Fills a pattern's names from `values`. A name with no value gives `null`. */
export function ground({ name, terms, negated }: FactPattern, values: JsonObject): Fact {
  return { name, negated, args: terms.map((term) => ("value" in term ? term.value : valueAt(values, term.path))) };
}

/** A fact that a user typed as a goal, where a bare word stands for itself: `listed(milk)`. */
export function goalFact({ name, terms, negated }: FactPattern): Fact {
  return { name, negated, args: terms.map((term) => ("value" in term ? term.value : term.path.join("."))) };
}

function valueAt(values: JsonObject, path: string[]): Json {
  let at: Json | undefined = values;
  for (const step of path) {
    at = (isObject(at) || Array.isArray(at)) && Object.hasOwn(at, step) ? (at as JsonObject)[step] : undefined;
  }
  return at ?? null;
}

/** One spelling for each fact, without its `not`: `counted("milk")`. A set of these is a state. */
export function factKey({ name, args }: Pick<Fact, "name" | "args">): string {
  return `${name}(${args.map(canonical).join(", ")})`;
}

export function showFact(fact: Fact): string {
  return `${fact.negated ? "not " : ""}${factKey(fact)}`;
}

export function showPattern({ name, terms, negated }: FactPattern): string {
  const shown = terms.map((term) => ("value" in term ? canonical(term.value) : term.path.join(".")));
  return `${negated ? "not " : ""}${name}(${shown.join(", ")})`;
}
