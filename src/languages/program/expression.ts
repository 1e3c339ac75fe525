// The interpreter's face for plans, contracts and probes: one expression, with no effects of its own.
import type * as acorn from "acorn";
import { ancestor } from "acorn-walk";
import { isObject, type Json, type JsonObject } from "../../core/json.js";
import { compile, parseProgram } from "./compiler/compile.js";
import { Execution, showFault } from "./execution.js";
import { GLOBALS, method } from "./library/library.js";
import { exported } from "./machine/export.js";
import type { Code } from "./machine/frame.js";
import type { World } from "./machine/machine.js";
import { PROGRAM_LIMITS } from "./machine/meter.js";
import { Native } from "./machine/native.js";
import type { Operation } from "./machine/operation.js";
import { fromJson, type Value } from "./machine/values.js";
import { unknownBuiltins } from "./names.js";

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
  /** As `evaluate`, with calls to the host, which need no `await`. It can also read the clock. */
  consult(names: Names, host: Host): Promise<Json>;
};

/** A probe runs again from its start after each answer, so its work grows with the square of its calls. */
const MAX_QUESTIONS = 1000;

export function parseExpression(source: string): Expression {
  const parsed = parseProgram(`(${source}\n)`);
  if ("message" in parsed) throw new ExpressionError(unpunctuated(parsed.message));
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
  return {
    source,
    node,
    names: [...free].filter((name) => !GLOBALS.has(name)),
    evaluate: (names) => valueOfCode(compiled.code, worldOf(names)),
    consult: (names, host) => consult(compile(node, new Set(host.tools)).code, names, host),
  };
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

const unpunctuated = (message: string) => message.replace(/\.$/, "");

/** Reads `a.b({…})` or `a.b()`. `tool` is the name as written. */
export function parseCall(source: string): { tool: string; args: Expression } {
  const [, tool, args] = /^(?:await\s+)?([^\s()]+)\s*\((.*)\);?$/s.exec(source.trim()) ?? [];
  if (tool === undefined) throw new ExpressionError('Write one call, such as shopping.add({ item: "milk" }).');
  return { tool, args: parseExpression(args?.trim() || "{}") };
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
  readonly ask: () => Promise<Json>;

  constructor(ask: () => Promise<Json>) {
    this.ask = ask;
  }
}

/** A call may stand anywhere, even in a callback that cannot wait, so the probe is run afresh with each new answer. */
async function consult(code: Code, names: Names, host: Host): Promise<Json> {
  const answers: Json[] = [];
  const now = Date.now();
  let next = 0;
  const answer = (ask: () => Promise<Json>) => {
    if (next === answers.length) throw new Question(ask);
    return fromJson(answers[next++]);
  };
  const functions = new Map<string, Value>();
  for (const [name, run] of Object.entries(host.functions)) {
    const native = new Native((op, args) => {
      const given = args.map((arg) => exported(op, arg) ?? null);
      return answer(() => run(...given));
    });
    functions.set(name, native);
  }
  const tool: World["tool"] = (op, name, given) => {
    const args = exported(op, given) ?? {};
    if (!isObject(args)) throw op.fail("type", `${name} takes an object of named arguments`);
    return answer(() => host.call(name, args));
  };
  for (; answers.length <= MAX_QUESTIONS; next = 0) {
    try {
      return valueOfCode(code, { ...worldOf(names, functions), tool, now: () => now });
    } catch (error) {
      if (!(error instanceof Question)) throw error;
      answers.push(await error.ask());
    }
  }
  throw new ExpressionError(`It passed the limit of ${MAX_QUESTIONS} calls`);
}
