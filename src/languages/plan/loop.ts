// The value of a step's "for": a name or a destructuring pattern, and the list that it walks.
import type { ArrowFunctionExpression, Pattern } from "acorn";
import type { Json, JsonObject } from "../../core/json.js";
import { namesIn } from "../program/compiler/variables.js";
import { type Expression, parseExpression } from "../program/expression.js";

export type Loop = {
  /** The element's name, or its pattern as written. */
  name: string;
  /** The names that a round gives. */
  names: string[];
  pattern: Pattern;
  list: Expression;
  /** The value of each of `names` for one element. Throws if the element does not fit the pattern. */
  bind(element: Json): Map<string, Json>;
};

const FORM = /^(?:(?:each|const|let|var)\s+)?(\[.*?\]|\{.*?\}|\S+)\s+(?:of|in)\s(.+)$/is;

/** `parseList` reads the expression after "of". */
export function parseLoop(text: string, parseList: (source: string) => Expression): Loop {
  const [, name, source] = FORM.exec(text.replace(/^(?:for\s*)?\((.*)\)$/s, "$1")) ?? [];
  if (name === undefined || source === undefined) {
    throw new Error('Write it as "food of stock", or as "[food, count] of Object.entries(stock)".');
  }
  const list = parseList(source);
  if (!/^[[{]/.test(name)) {
    const pattern = { type: "Identifier", name, start: 0, end: 0 } as const;
    return { name, names: [name], pattern, list, bind: (element) => new Map([[name, element]]) };
  }
  const taker = parseExpression(`(${name}) => 0`);
  const [used] = taker.names;
  if (used) throw new Error(`A default in the pattern cannot use "${used}". Use ?? where the value is needed.`);
  const pattern = (taker.node as ArrowFunctionExpression).params[0] as Pattern;
  const names = namesIn(pattern).map((id) => id.name);
  const parts = parseExpression(`((${name}) => ({ ${names.join(", ")} }))(element)`);
  function bind(element: Json): Map<string, Json> {
    const values = parts.evaluate((used) => (used === "element" ? element : undefined)) as JsonObject;
    return new Map(names.map((one) => [one, Object.hasOwn(values, one) ? (values[one] as Json) : null]));
  }
  return { name, names, pattern, list, bind };
}
