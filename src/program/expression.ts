// The interpreter's face for plans, contracts and probes: one expression, with no effects of its own.
import * as acorn from "acorn";
import { full } from "acorn-walk";
import { messageOf } from "../core/errors.js";
import { type Json, type JsonObject, toJson } from "../core/json.js";

/** Syntax outside the subset, or a fault or limit while evaluating. */
export class ExpressionError extends Error {}

/** The value of a name, or `undefined` if there is no such name. These outrank built-in globals. */
export type Names = (name: string) => Json | undefined;

/** What a probe can call. */
export type Host = {
  /** Script names, such as "order.get". */
  tools: readonly string[];
  call(tool: string, args: JsonObject): Promise<Json>;
  functions: Record<string, (...args: Json[]) => Promise<Json>>;
};

export type Expression = {
  source: string;
  node: acorn.Expression;
  /** The free names that it uses, without built-in globals such as `Math`. */
  names: string[];
  /** Pure and bounded. `undefined` gives `null`, and an undefined property is dropped. */
  evaluate(names: Names): Json;
  /** As `evaluate`, with calls to the host, which need no `await`. */
  consult(names: Names, host: Host): Promise<Json>;
};

const pick = (from: object, names: string) =>
  Object.fromEntries(names.split(" ").map((n) => [n, Reflect.get(from, n)]));
const GLOBALS: Record<string, unknown> = {
  Math: pick(Math, "min max abs floor ceil round"),
  JSON: pick(JSON, "parse stringify"),
  Object: pick(Object, "keys values entries"),
  Array: pick(Array, "isArray"),
  Number,
  String,
  Boolean,
  undefined,
};
const METHODS = new Set(
  "map filter some every find includes indexOf join slice concat reduce at flat flatMap startsWith endsWith trim split toLowerCase toUpperCase toFixed".split(
    " ",
  ),
);
const BINARY: Record<string, (a: number, b: number) => unknown> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "<": (a, b) => a < b,
  ">": (a, b) => a > b,
  "<=": (a, b) => a <= b,
  ">=": (a, b) => a >= b,
  "===": (a, b) => a === b,
  "!==": (a, b) => a !== b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
};
type Scope = (name: string) => unknown;

function value(node: acorn.AnyNode, scope: Scope): unknown {
  const of = (part: acorn.AnyNode) => value(part, scope);
  const list = (parts: (acorn.AnyNode | null)[]) =>
    parts.flatMap((part) => (part?.type === "SpreadElement" ? (of(part.argument) as unknown[]) : [part && of(part)]));
  switch (node.type) {
    case "Literal":
      return node.value;
    case "Identifier": {
      const found = scope(node.name);
      if (found !== undefined) return found;
      if (Object.hasOwn(GLOBALS, node.name)) return GLOBALS[node.name];
      throw new Error(`${node.name} is not defined`);
    }
    case "TemplateLiteral":
      return node.quasis
        .map((q, n) => `${q.value.cooked}${node.expressions[n] ? of(node.expressions[n]) : ""}`)
        .join("");
    case "ArrayExpression":
      return list(node.elements);
    case "ObjectExpression":
      return Object.fromEntries(
        node.properties.flatMap((p) =>
          p.type === "SpreadElement"
            ? Object.entries(of(p.argument) ?? {})
            : [[p.key.type === "Identifier" && !p.computed ? p.key.name : of(p.key), of(p.value)]],
        ),
      );
    case "ChainExpression":
      return of(node.expression);
    case "AwaitExpression":
      return of(node.argument);
    case "ConditionalExpression":
      return of(node.test) ? of(node.consequent) : of(node.alternate);
    case "LogicalExpression":
      return node.operator === "&&"
        ? of(node.left) && of(node.right)
        : node.operator === "||"
          ? of(node.left) || of(node.right)
          : (of(node.left) ?? of(node.right));
    case "UnaryExpression":
      return node.operator === "!"
        ? !of(node.argument)
        : node.operator === "typeof"
          ? typeof of(node.argument)
          : node.operator === "-"
            ? -Number(of(node.argument))
            : Number(of(node.argument));
    case "BinaryExpression":
      return BINARY[node.operator]?.(of(node.left) as number, of(node.right) as number);
    case "MemberExpression": {
      const object = of(node.object);
      const key = String(node.computed ? of(node.property) : (node.property as acorn.Identifier).name);
      if (object === null || object === undefined) {
        if (node.optional) return undefined;
        throw new Error(`Cannot read "${key}" of ${object}`);
      }
      if (typeof object === "function") return undefined;
      if (Object.hasOwn(Object(object), key)) return Object(object)[key];
      return METHODS.has(key) ? Object(object)[key]?.bind(object) : undefined;
    }
    case "CallExpression":
      return (of(node.callee) as (...args: unknown[]) => unknown)(...list(node.arguments));
    case "ArrowFunctionExpression":
      return (...args: unknown[]) =>
        value(node.body, (name) => {
          const n = node.params.findIndex((param) => param.type === "Identifier" && param.name === name);
          return n < 0 ? scope(name) : args[n];
        });
    default:
      throw new Error(`${node.type} is not supported`);
  }
}

export function parseExpression(source: string): Expression {
  let node: acorn.Expression;
  try {
    const { body } = acorn.parse(`(${source}\n)`, { ecmaVersion: 2023, allowAwaitOutsideFunction: true });
    if (body.length !== 1) throw new Error("Write one expression");
    node = (body[0] as acorn.ExpressionStatement).expression;
  } catch (error) {
    throw new ExpressionError(messageOf(error).replace(/ \(\d+:\d+\)$/, ""));
  }
  return expressionOf(source, node);
}

function expressionOf(source: string, node: acorn.Expression): Expression {
  const used = new Set<string>();
  const bound = new Set(Object.keys(GLOBALS));
  full(node, (part) => {
    if (part.type === "Identifier") used.add(part.name);
    if (part.type === "ArrowFunctionExpression")
      for (const p of part.params) if (p.type === "Identifier") bound.add(p.name);
  });
  return {
    source,
    node,
    names: [...used].filter((name) => !bound.has(name)),
    evaluate(names) {
      try {
        return toJson(value(node, names));
      } catch (error) {
        throw new ExpressionError(messageOf(error));
      }
    },
    async consult(names, host) {
      const answers: Json[] = [];
      for (;;) {
        let next = 0;
        const stub =
          (start: (...args: Json[]) => Promise<Json>) =>
          (...args: Json[]) => {
            if (next < answers.length) return answers[next++];
            throw start(...args);
          };
        const hosted: Record<string, unknown> = {};
        for (const [name, start] of Object.entries(host.functions)) hosted[name] = stub(start);
        for (const tool of host.tools) {
          const path = tool.split(".");
          const last = path.pop() as string;
          let at = hosted;
          for (const step of path) at = (at[step] ??= {}) as Record<string, unknown>;
          at[last] = stub((args) => host.call(tool, (args ?? {}) as JsonObject));
        }
        try {
          return toJson(
            value(node, (name) =>
              names(name) === undefined && Object.hasOwn(hosted, name) ? hosted[name] : names(name),
            ),
          );
        } catch (error) {
          if (!(error instanceof Promise)) throw new ExpressionError(messageOf(error));
          answers.push(await error);
        }
      }
    },
  };
}

/** Reads `a.b({…})` or `a.b()`. `tool` is the name as written. */
export function parseCall(source: string): { tool: string; args: Expression } {
  const [, tool, args] = /^(?:await\s+)?([^\s()]+)\s*\((.*)\);?$/s.exec(source.trim()) ?? [];
  if (tool === undefined) throw new ExpressionError('Write one call, such as shopping.add({ item: "milk" }).');
  return { tool, args: parseExpression(args?.trim() || "{}") };
}
