// The interpreter's face for plans, contracts and probes: one expression, with no effects of its own.
import type * as acorn from "acorn";
import { ancestor } from "acorn-walk";
import { isObject, type Json, type JsonObject } from "../../core/json.js";
import type { FreeUse } from "./compiler/builder.js";
import { compile, parseProgram } from "./compiler/compile.js";
import { MissingFieldChecks } from "./compiler/missing-fields.js";
import { StrictChecks } from "./compiler/strict.js";
import { Execution, showFault } from "./execution.js";
import { ExpressionError } from "./expression-error.js";
import { GLOBALS, method } from "./library/library.js";
import { exported } from "./machine/export.js";
import type { Code } from "./machine/frame.js";
import type { World } from "./machine/machine.js";
import { PROGRAM_LIMITS } from "./machine/meter.js";
import { Native } from "./machine/native.js";
import type { Operation } from "./machine/operation.js";
import { fromJson, type Value } from "./machine/values.js";
import { unknownBuiltins } from "./names.js";

export { ExpressionError };

export type ExpressionOptions = {
  /**
   * Throws where JavaScript would make up an answer, as for `undefined < 5`. `true` is for rules. "fields" is for plans
   * and flowcharts, where `null` and numbers in text compare as in JavaScript.
   */
  strict?: boolean | "fields";
};

/** The value of a name, or `undefined` if there is no such name. These outrank built-in globals. */
export type Names = (name: string) => Json | undefined;

/** What a probe can call. */
export type Host = {
  /** Script names, such as "order.get". */
  tools: readonly string[];
  call(tool: string, args: JsonObject): Promise<Json>;
  /** A name or a tool hides a function of the same name. What they or `call` throw comes out of `consult` as it is. */
  functions: Record<string, (...args: Json[]) => Json | Promise<Json>>;
};

export type Expression = {
  source: string;
  node: acorn.Expression;
  /** The free names that it uses, without built-in globals such as `Math`. */
  names: string[];
  /** Whether it reads the clock or draws a random number, which `evaluate` cannot. */
  isImpure: boolean;
  /** The free dotted names that it calls, such as "order.get" and "holds", without those of built-in globals. */
  called: string[];
  /** Pure and bounded. `undefined` gives `null`, and an undefined property is dropped. */
  evaluate(names: Names, functions?: Record<string, (...args: Json[]) => Json>): Json;
  /** As `evaluate`, with calls to the host, which need no `await`. It can also read the clock. */
  consult(names: Names, host: Host): Promise<Json>;
};

/** A probe runs again from its start after each answer, so its work grows with the square of its calls. */
const MAX_QUESTIONS = 1000;

export function parseExpression(source: string, { strict }: ExpressionOptions = {}): Expression {
  const text = `(${source}\n)`;
  const parsed = parseProgram(text);
  if ("message" in parsed) throw new ExpressionError(wordsForOperators(source) ?? unpunctuated(parsed.message));
  const [statement, second] = parsed.body;
  // Text such as `a) + (b` would parse only with the help of the brackets around it.
  const node = statement?.type === "ExpressionStatement" && statement.expression;
  if (!node || second || node.start === 0) throw new ExpressionError("Write one expression");
  const compiled = compile(node, new Set());
  // Syntax with no problem is shallow enough to walk.
  if (source.includes("=") && !compiled.problems.some(({ code }) => code === "syntax")) refuseAssignments(node);
  const [problem] = [...compiled.problems, ...unknownBuiltins(compiled)];
  if (problem) throw new ExpressionError(unpunctuated(problem.message));
  const free = new Set(compiled.free.map(({ path }) => path[0] as string));
  const called = compiled.free.filter(({ path, call }) => call && !GLOBALS.has(path[0] as string));
  const checks = strict ? new (strict === "fields" ? MissingFieldChecks : StrictChecks)(node, text) : undefined;
  const { code } = checks ? compile(node, new Set(), checks) : compiled;
  return {
    source,
    node,
    names: [...free].filter((name) => !GLOBALS.has(name)),
    isImpure: compiled.free.some(isImpure),
    called: [...new Set(called.map(({ path }) => path.join(".")))],
    evaluate(names, functions = {}) {
      const natives = nativesOf(functions, (ask) => fromJson(ask()));
      return valueOfCode(code, worldOf(names, natives));
    },
    consult: (names, host) => consult(compile(node, new Set(host.tools), checks).code, names, host),
  };
}

function isImpure({ path, call }: FreeUse): boolean {
  const name = path.join(".");
  return name === "Date.now" || name === "Math.random" || (name === "Date" && call !== undefined);
}

/** As a value, `result.status = "paid"` is a slip for a comparison, and would be a guard that lets all through. */
function refuseAssignments(root: acorn.Expression): void {
  ancestor(root, {
    AssignmentExpression(node, _, ancestors) {
      const parent = ancestors.at(-2) as acorn.AnyNode | undefined;
      const unused =
        parent?.type === "ExpressionStatement" ||
        (parent?.type === "SequenceExpression" && parent.expressions.at(-1) !== node);
      if (node.operator === "=" && !unused) throw new ExpressionError('"=" assigns. Compare with "=="');
    },
  });
}

const OPERATORS: Record<string, string> = { and: "&&", or: "||", not: "!", "is not": "!==", is: "===", "<>": "!==" };

/** What to write for the operators of Python or SQL, in a text that does not parse. */
function wordsForOperators(source: string): string | undefined {
  const code = source.replace(/"[^"]*"|'[^']*'|`[^`]*`/g, '""');
  if (/\snot in\s/i.test(code)) return 'Write "!list.includes(item)" in place of "item not in list"';
  const words = new Set(code.match(/(?<![\w$.])(?:is not|is|and|or|not)(?=[\s(])|<>/gi));
  const fixes = [...words].map((word) => `"${OPERATORS[word.toLowerCase()]}" in place of "${word}"`);
  return fixes.length > 0 ? `This must be JavaScript. Write ${fixes.join(", and ")}` : undefined;
}

const unpunctuated = (message: string) => message.replace(/\.$/, "");

/** Reads `a.b({…})` or `a.b()`. `tool` is the name as written. */
export function parseCall(source: string, options?: ExpressionOptions): { tool: string; args: Expression } {
  const [, tool, args] = /^(?:await\s+)?([^\s()]+)\s*\((.*)\);?$/s.exec(source.trim()) ?? [];
  if (tool === undefined) throw new ExpressionError('Write one call, such as shopping.add({ item: "milk" }).');
  const [, key, value] =
    /^[\s{]*([\w$]+)\s*=(?![=>])\s*([^,}]{0,40})/.exec(args ?? "") ??
    /^\s*([\w$]+)\s*:\s*([^,]{0,40})/.exec(args ?? "") ??
    [];
  if (key) throw new ExpressionError(`Write the arguments as one object: ${tool}({ ${key}: ${value?.trim()} })`);
  return { tool, args: parseExpression(args?.trim() || "{}", options) };
}

function valueOfCode(code: Code, world: World): Json {
  const execution = new Execution(code, world, PROGRAM_LIMITS);
  execution.start();
  const result = execution.result();
  if ("fault" in result) throw new ExpressionError(showFault(result.fault));
  return result.value ?? null;
}

function worldOf(names: Names, functions: ReadonlyMap<string, Value> = new Map()): World {
  const seen = new Map<string, Value>();
  const impure = (op: Operation) => {
    throw op.fail("type", "Only a program can use the clock or random numbers. Pass the value in as input");
  };
  return {
    global(op, name) {
      if (seen.has(name)) return seen.get(name);
      const json = names(name);
      if (json !== undefined) return seen.set(name, fromJson(json)).get(name);
      if (!functions.has(name) && !GLOBALS.has(name)) throw op.fail("name", `${name} is not defined`);
      return functions.get(name) ?? GLOBALS.get(name);
    },
    method,
    tool: impure,
    now: impure,
    random: impure,
    print() {},
  };
}

/** Stops a probe that needs an answer that it does not have yet. */
class Question {
  readonly answer: Promise<Json>;

  constructor(answer: Promise<Json>) {
    this.answer = answer;
  }
}

/** `answer` stands between the expression and each call of a function. */
function nativesOf<Answer>(
  functions: Record<string, (...args: Json[]) => Answer>,
  answer: (ask: () => Answer) => Value,
): Map<string, Value> {
  const natives = new Map<string, Value>();
  for (const [name, run] of Object.entries(functions)) {
    const native = new Native((op, args) => {
      const given = args.map((arg) => exported(op, arg) ?? null);
      return answer(() => run(...given));
    });
    natives.set(name, native);
  }
  return natives;
}

/** A call may stand anywhere, even in a callback that cannot wait, so the probe is run afresh after each wait. */
async function consult(code: Code, names: Names, host: Host): Promise<Json> {
  const answers: Json[] = [];
  const now = Date.now();
  let next = 0;
  const answer = (ask: () => Json | Promise<Json>) => {
    if (next === answers.length) {
      const given = ask();
      if (given instanceof Promise) throw new Question(given);
      answers.push(given);
    }
    return fromJson(answers[next++]);
  };
  const functions = nativesOf(host.functions, answer);
  const tool: World["tool"] = (op, name, given) => {
    const args = exported(op, given) ?? {};
    if (!isObject(args)) throw op.fail("type", `${name} takes an object of named arguments`);
    return answer(() => host.call(name, args));
  };
  for (let waits = 0; waits <= MAX_QUESTIONS; waits++, next = 0) {
    try {
      return valueOfCode(code, { ...worldOf(names, functions), tool, now: () => now });
    } catch (error) {
      if (!(error instanceof Question)) throw error;
      answers.push(await error.answer);
    }
  }
  throw new ExpressionError(`It passed the limit of ${MAX_QUESTIONS} calls`);
}
