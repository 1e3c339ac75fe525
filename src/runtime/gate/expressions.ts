// The expressions of contracts and probes. The parser is loaded only for an agent that has some.
import { asList } from "../../core/contracts.js";
import { errorMessage, SurefootError } from "../../core/errors.js";
import type { Json, JsonObject } from "../../core/json.js";
import { suggest } from "../../core/nearest.js";
import { paramNames, type ReadyProbe, type ReadyTool, type Toolbox } from "../../core/toolbox.js";
import type { Expression, Names } from "../../languages/program/expression.js";

const expressions = new WeakMap<ReadyTool | ReadyProbe, Map<string, Expression>>();
const undos = new WeakMap<ReadyTool, { tool: string; args: Expression }>();

/** A rule calls or names a tool that is not there. */
export class MissingTool extends Error {
  readonly tool: string;

  constructor(tool: string, message: string) {
    super(message);
    this.tool = tool;
  }
}

/** Throws for one that was never compiled, so that no rule is passed over. */
export function compiled(owner: ReadyTool | ReadyProbe, source: string): Expression {
  const expression = expressions.get(owner)?.get(source);
  if (!expression) throw new Error(`the rule ${source} was not compiled`);
  return expression;
}

export const compiledUndo = (tool: ReadyTool) => undos.get(tool);

/** Facts are negated with "not", so people write it before an expression too. */
export function withNotAsOperator(source: string): string {
  // What "not a() && b()" means is anyone's guess, so it stays a syntax error.
  return /&&|\|\||\?\s/.test(source) ? source : source.replace(/^\s*not\s+(?=[\w$(])(.*)$/is, "!($1\n)");
}

const texts = (rules: readonly unknown[]) => rules.filter((rule) => typeof rule === "string");

function sourcesIn({ rules, definition }: ReadyTool) {
  return {
    requires: texts(rules.map(({ test }) => test)),
    approval: texts(asList(definition.approval)),
    expect: texts(asList(definition.expect)),
  };
}

/** Parses them all before a run starts, so that a slip is a config error and never a guard that lets all through. */
export async function compileExpressions(toolbox: Toolbox): Promise<void> {
  const tools = toolbox.tools.filter(
    (tool) => tool.definition.undo || Object.values(sourcesIn(tool)).flat().length > 0,
  );
  const probes = [...toolbox.probes.values()].filter(({ test }) => typeof test === "string");
  if (tools.length + probes.length === 0) return;
  const { parseCall, parseExpression } = await import("../../languages/program/expression.js");
  const roots = toolbox.tools.map(({ scriptName }) => scriptName.split(".")[0] as string);
  const callable = ["holds", "calls", "within", ...toolbox.probes.keys(), ...roots];

  function compile(owner: ReadyTool | ReadyProbe, source: string, known: string[] | undefined): void {
    const expression = using(parseExpression(withNotAsOperator(source), { strict: true }), known);
    expressions.set(owner, (expressions.get(owner) ?? new Map()).set(source, expression));
    const named = [...source.matchAll(/(?<![\w.$])calls\(\s*["'`]([^"'`$]+)["'`]\s*\)/g)].map(([, name]) => name ?? "");
    const stray = named.find((name) => !toolbox.withNested().some((one) => one.find(name)));
    if (stray !== undefined && !toolbox.find("calls") && !toolbox.probes.has("calls")) throw noSuchTool(stray, toolbox);
  }

  for (const tool of tools) {
    const params = tool.schema.json.properties ? [...paramNames(tool.schema.json), "input"] : undefined;
    const after = params && [...params, "result"];
    for (const [key, sources] of Object.entries(sourcesIn(tool))) {
      const known = key === "expect" ? after : params && [...params, ...callable];
      for (const source of sources) naming(`The ${key} of the tool "${tool.name}"`, () => compile(tool, source, known));
    }
    const { undo } = tool.definition;
    if (!undo) continue;
    naming(`The undo of the tool "${tool.name}"`, () => {
      const call = parseCall(undo);
      const undoing = toolbox.find(call.tool);
      if (!undoing) throw noSuchTool(call.tool, toolbox);
      undos.set(tool, { tool: undoing.name, args: using(call.args, after) });
    });
  }
  for (const probe of probes) {
    const known = [...probe.params, "input", ...callable];
    naming(`The probe "${probe.name}"`, () => compile(probe, probe.test as string, known));
  }
}

function noSuchTool(name: string, { tools }: Toolbox): Error {
  const names = tools.map(({ scriptName }) => scriptName);
  return new MissingTool(name, `No tool "${name}".${suggest(name, names)}`);
}

/** The names of a contract. A parameter that was left out is `null`. */
export function contractNames(tool: ReadyTool, args: JsonObject, more: JsonObject): Names {
  const params = paramNames(tool.schema.json);
  // A parameter called `input` keeps its name, but nothing that a model sends can pose as the run's input or a result.
  const own = (name: string): Json | undefined => (Object.hasOwn(args, name) ? args[name] : undefined);
  return (name) => {
    if (Object.hasOwn(more, name) && (name === "result" || !params.includes(name))) return more[name];
    if (params.includes(name)) return own(name) ?? null;
    // Nor can a key that the schema does not list pose as a function or a global such as Math.
    return tool.schema.json.properties ? undefined : own(name);
  };
}

function using(expression: Expression, known: string[] | undefined): Expression {
  const stray = known && expression.names.find((name) => !known.includes(name));
  if (!stray) return expression;
  const advice = expression.called.includes(stray) ? ` To test a fact here, write holds("${stray}", …).` : "";
  const message = `"${stray}" means nothing here.${suggest(stray, known)}${advice}`;
  const called = expression.called.find((path) => path.split(".")[0] === stray);
  throw called ? new MissingTool(called, message) : new Error(message);
}

function naming<T>(what: string, read: () => T): T {
  try {
    return read();
  } catch (cause) {
    throw new SurefootError("config", `${what}: ${errorMessage(cause)}`, { cause });
  }
}
