// What can be known of a value before the plan runs. Two values with the same symbol are equal whatever they turn
// out to be, because expressions are pure and a name keeps its value.
import { createHash } from "node:crypto";
import type { AnyNode } from "acorn";
import type { FactPattern } from "../../core/facts.js";
import { canonical, isObject, type Json } from "../../core/json.js";

export type Known = { value: Json } | { symbol: string; fields?: Map<string, Known> };
export type KnownNames = (name: string) => Known | undefined;

/** A fact about values of which some may be known only by their symbols. `key` leaves out its `not`. */
export type Claim = { name: string; negated: boolean; args: Known[]; key: string; ground: boolean };

/** Conditions, each with the way that it came out. */
export type Branch = ReadonlyMap<string, boolean>;

export const spelled = (known: Known) => ("value" in known ? canonical(known.value) : known.symbol);

/** A long value or symbol as a short symbol, or else loops over each other's elements would multiply its length. */
export function shortened(known: Known): Known {
  const text = spelled(known);
  return text.length > 2000 ? { symbol: createHash("sha256").update(text).digest("hex") } : known;
}

export function toKnown(node: AnyNode, names: KnownNames): Known {
  const of = (part: AnyNode) => toKnown(part, names);
  if (node.type === "Literal" && !node.regex && !node.bigint) return { value: node.value as Json };
  if (node.type === "Identifier") return names(node.name) ?? { symbol: node.name };
  if (node.type === "ChainExpression") return of(node.expression);
  if (node.type === "TemplateLiteral" && node.expressions.length === 0)
    return { value: node.quasis[0]?.value.cooked ?? "" };
  if (node.type === "MemberExpression") {
    const key = !node.computed && "name" in node.property ? { value: node.property.name } : of(node.property);
    if ("value" in key) return partOf(of(node.object), [String(key.value)]);
  }
  if (node.type === "ArrayExpression") {
    const parts = node.elements.map((part) => (part ? of(part) : { value: null }));
    if (parts.every((part) => "value" in part)) return { value: parts.map(({ value }) => value) };
  }
  if (node.type === "ObjectExpression") {
    const fields = new Map<string, Known>();
    for (const one of node.properties) {
      if (one.type === "SpreadElement" || one.computed) return { symbol: shapeOf(node, names) };
      fields.set("name" in one.key ? one.key.name : String((one.key as { value?: unknown }).value), of(one.value));
    }
    const values = [...fields].flatMap(([key, part]) => ("value" in part ? [[key, part.value]] : []));
    if (values.length === fields.size) return { value: Object.fromEntries(values) };
    return { symbol: `{${[...fields].map(([key, part]) => `${JSON.stringify(key)}:${spelled(part)}`)}}`, fields };
  }
  return { symbol: shapeOf(node, names) };
}

/** The syntax tree without its positions, with each part replaced by what is known of it. */
function shapeOf(node: AnyNode, names: KnownNames): string {
  const show = (part: unknown): string => {
    if (Array.isArray(part)) return `[${part.map(show)}]`;
    if (isObject(part) && "type" in part) return spelled(toKnown(part as unknown as AnyNode, names));
    return typeof part === "bigint" ? `${part}n` : JSON.stringify(part);
  };
  const parts = Object.entries(node).filter(([key]) => !["start", "end", "loc", "range"].includes(key));
  return `(${parts.map(([, part]) => show(part)).join(" ")})`;
}

export function partOf(whole: Known, path: readonly string[]): Known {
  return path.reduce((known, key): Known => {
    if (!("value" in known)) {
      return known.fields ? (known.fields.get(key) ?? { value: null }) : { symbol: `${known.symbol}.${key}` };
    }
    const parts = Object(known.value);
    return { value: Object.hasOwn(parts, key) ? parts[key] : null };
  }, whole);
}

export function claimOf({ name, negated, terms }: FactPattern, names: (name: string) => Known): Claim {
  const args = terms.map((term) => ("value" in term ? term : partOf(names(term.path[0] ?? ""), term.path.slice(1))));
  const key = `${name}(${args.map(spelled).join(", ")})`;
  return { name, negated, args, key, ground: args.every((arg) => "value" in arg) };
}

/** Whether two claims could turn out to be about the same fact. */
export function mayMeet(a: Claim, b: Claim): boolean {
  if (a.name !== b.name || a.args.length !== b.args.length) return false;
  return a.args.every((mine, n) => {
    const theirs = b.args[n] as Known;
    return !("value" in mine && "value" in theirs) || spelled(mine) === spelled(theirs);
  });
}

/** Each comparison as `<` or `==`: whether its sides swap, and whether it then holds or fails. */
const COMPARISONS: Record<string, [string, boolean, boolean]> = {
  "<": ["<", false, true],
  ">=": ["<", false, false],
  ">": ["<", true, true],
  "<=": ["<", true, false],
  "==": ["==", false, true],
  "!=": ["==", false, false],
  "===": ["===", false, true],
  "!==": ["===", false, false],
};

/** What follows from a condition coming out as `holds`. A condition and its opposite share one spelling. */
export function listConditions(node: AnyNode, names: KnownNames, holds = true): [string, boolean][] {
  if (node.type === "UnaryExpression" && node.operator === "!") return listConditions(node.argument, names, !holds);
  if (node.type === "LogicalExpression" && node.operator === (holds ? "&&" : "||")) {
    return [node.left, node.right].flatMap((part) => listConditions(part, names, holds));
  }
  const comparison = node.type === "BinaryExpression" ? COMPARISONS[node.operator] : undefined;
  if (node.type !== "BinaryExpression" || !comparison) return [[spelled(toKnown(node, names)), holds]];
  const [operator, swapped, same] = comparison;
  const sides = [node.left, node.right].map((side) => spelled(toKnown(side, names)));
  return [[(swapped ? sides.reverse() : sides).join(` ${operator} `), same === holds]];
}

/** Whether a branch is only taken when the value with this symbol is not `null`. */
export function rulesOutNull(branch: Branch, symbol: string): boolean {
  return branch.get(symbol) === true || ["==", "==="].some((is) => branch.get(`${symbol} ${is} null`) === false);
}
