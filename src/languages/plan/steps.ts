// Gives each key of a written step its meaning. A key that has none is a `syntax` problem at its line.
import { errorMessage } from "../../core/errors.js";
import { type FactPattern, readFact } from "../../core/facts.js";
import { isObject, type JsonObject } from "../../core/json.js";
import type { Problem } from "../../core/problem.js";
import { parseProgram } from "../program/compiler/compile.js";
import { type Expression, ExpressionError, parseCall, parseExpression } from "../program/expression.js";
import { KEYS, type Key } from "./keys.js";
import { type Loop, parseLoop } from "./loop.js";
import { linkNames } from "./names.js";
import { readPlan, type WrittenPlan, type WrittenStep } from "./read.js";

export type Call = { tool: string; args: Expression };

type Meanings = {
  id: string;
  after: string[];
  for: Loop;
  when: Expression;
  requires: FactPattern[];
  call: Call;
  ask: Expression;
  tools: string[];
  output: JsonObject;
  expect: Expression;
  /** The digest that its result must have. */
  digest: string;
  retry: number;
  else: Call;
  optional: boolean;
  undo: Call;
};

export type StepKind = "call" | "ask" | "group" | "open";

export type Step = Omit<WrittenStep, "steps" | "above"> &
  Partial<Meanings> & {
    kind: StepKind;
    steps: Step[];
    parent: Step | undefined;
    /** The steps of its own list whose results it or its nested steps use, or that they name in `after`. */
    uses: Set<Step>;
  };

export type Plan = Omit<WrittenPlan, "steps"> & { text: string; steps: Step[] };

export const MAX_RETRIES = 20;

const ALLOWED: Partial<Record<Key, StepKind[]>> = {
  call: ["call"],
  ask: ["ask"],
  tools: ["open"],
  output: ["open"],
  retry: ["call", "open"],
  else: ["call", "open"],
  undo: ["call"],
  digest: ["call"],
};
const HAVING: Record<StepKind, string> = { call: "a call", ask: "a question", group: "nested steps", open: "no call" };
const TYPES = ["string", "number", "integer", "boolean", "array", "object"];

const MEANINGS: { [K in Key]: (text: string) => Meanings[K] } = {
  id: (text) => name(text, /^[\p{ID_Continue}$-]+$/u),
  after: words,
  for(text) {
    const loop = parseLoop(text, parseList);
    for (const one of loop.names) name(one, /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u);
    return loop;
  },
  when: parseCondition,
  requires: (text) =>
    text.split(/(?<=\))\s*(?:[,，、;]|&&|and )\s*/).map((part) => {
      const fact = readFact(part);
      if (!fact) throw new Error(`"${part}" is not a fact, such as counted("milk"). A condition goes under "when".`);
      return fact;
    }),
  call: parseStepCall,
  ask: parseQuestion,
  tools: words,
  output(text) {
    if (TYPES.includes(text.toLowerCase())) return { type: text.toLowerCase() };
    const schema = text.startsWith("{") ? parseExpression(text).evaluate(() => undefined) : undefined;
    const keywords = ["type", "enum", "const", "properties", "anyOf", "oneOf", "allOf", "$ref"];
    if (isObject(schema) && keywords.some((keyword) => keyword in schema)) return schema;
    throw new Error(
      `Write a JSON Schema, such as { type: "array", items: { type: "string" } }, or ${TYPES.join(", ")}.`,
    );
  },
  expect: parseCondition,
  digest: (text) => text,
  retry(text) {
    const digits = /^(\d+)(?: times?)?$/i.exec(text.normalize("NFKC"))?.[1];
    if (!(Number(digits) <= MAX_RETRIES)) throw new Error(`Write a whole number from 0 to ${MAX_RETRIES}.`);
    return Number(digits);
  },
  else: parseStepCall,
  optional(text) {
    if (!/^(true|yes|是|false|no|否)$/i.test(text)) throw new Error('Write "true" or "false".');
    return /^(true|yes|是)$/i.test(text);
  },
  undo: parseStepCall,
};

function parseValue(source: string): Expression {
  return refuseImpure(parseExpression(source, { strict: "fields" }));
}

/** A text, a list or a function counts as true whatever it holds, so it would let every call through. */
function parseCondition(source: string): Expression {
  const expression = parseValue(source);
  const { node } = expression;
  const isText = node.type === "TemplateLiteral" || (node.type === "Literal" && typeof node.value === "string");
  if (isText) throw new Error("This is a text, and a text is no test. Write the condition with no quotes around it.");
  if (!/^(Array|Object|Function|ArrowFunction)Expression$/.test(node.type)) return expression;
  throw new Error("A list, an object or a function is always true. Write the condition alone, such as jars < 5.");
}

/** A field that is not there would give null, and skip the loop as a skipped step does. */
function parseList(source: string): Expression {
  const list = parseValue(source);
  if (list.node.type !== "MemberExpression") return list;
  const isMissing = parseValue(`(${source}\n) === undefined`);
  return {
    ...list,
    evaluate(...given) {
      const value = list.evaluate(...given);
      if (value !== null || !isMissing.evaluate(...given)) return value;
      throw new ExpressionError(
        `\`${list.source}\` is missing. Check the field's name, or give it a default with ?? []`,
      );
    },
  };
}

function parseStepCall(source: string): Call {
  const { tool, args } = parseCall(source, { strict: "fields" });
  return { tool, args: refuseImpure(args) };
}

/** Found now, and not half way through the plan. */
function refuseImpure(expression: Expression): Expression {
  if (!expression.isImpure) return expression;
  throw new Error(
    "A plan cannot use the clock or random numbers, as in new Date(). Get the value from input or a tool.",
  );
}

/** Plain words with `${…}` in them, or an expression that joins texts, such as `"Keep " + jars + "?"`. */
function parseQuestion(text: string): Expression {
  const isJoined =
    /["']\s*\+|["'\]]\.\w+\(|\+\s*["']|\?\s*["'].*["']\s*:\s*["']|^`.*`$/s.test(text) &&
    !("message" in parseProgram(`(${text}\n)`));
  return parseValue(isJoined ? text : `\`${text.replace(/[`\\]/g, "\\$&")}\``);
}

function name(text: string, form: RegExp): string {
  if (text === "input" || text === "result") throw new Error(`"${text}" has a meaning already. Choose another name.`);
  if (!form.test(text)) throw new Error(`"${text}" is not a name. Write one word, such as milk or open_orders.`);
  return text;
}

function words(text: string): string[] {
  return /^none$/i.test(text) ? [] : text.split(/[\s,，、[\]"']+/).filter((word) => word !== "" && word !== "and");
}

/** Reads a plan, and finds the problems that do not depend on the tools. `results` holds an earlier plan's ids. */
export function parsePlan(text: string, results: ReadonlyMap<string, unknown> = new Map()): Plan {
  const written = readPlan(text);
  const steps = written.steps.map((step) => parseStep(step, undefined, written.problems));
  linkNames(steps, results, written.problems);
  return { ...written, text, steps };
}

function parseStep(written: WrittenStep, parent: Step | undefined, problems: Problem[]): Step {
  const { line, title, ticked, notes, keys, lines } = written;
  const kind = written.steps.length > 0 ? "group" : "call" in keys ? "call" : "ask" in keys ? "ask" : "open";
  const step: Step = { line, title, ticked, notes, keys, lines, kind, steps: [], parent, uses: new Set() };
  for (const key of KEYS) {
    const text = keys[key];
    if (text === undefined) continue;
    const problem = (message: string) => problems.push({ code: "syntax", line: lines[key] ?? line, message });
    try {
      if (text === "") problem(`"${key}" has no value. Give it one, or remove the line.`);
      else if (ALLOWED[key]?.includes(kind) !== false) Reflect.set(step, key, MEANINGS[key](text));
      else problem(`A step with ${HAVING[kind]} cannot have "${key}". Remove it, or move it to a step of its own.`);
    } catch (error) {
      const hint = /[“”‘’（），]/.test(text) ? ' Code needs straight quotes (") and plain brackets and commas.' : "";
      problem(`Cannot read "${key}": ${errorMessage(error).replace(/(?<![.?])$/, ".")}${hint}`);
    }
  }
  step.steps = written.steps.map((nested) => parseStep(nested, step, problems));
  return step;
}

/** Each step and, straight after it, its nested steps. */
export function* everyStep(steps: readonly Step[]): Generator<Step> {
  for (const step of steps) {
    yield step;
    if (step.steps.length > 0) yield* everyStep(step.steps);
  }
}
