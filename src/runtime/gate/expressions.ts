// The expressions of contracts and probes. The parser is loaded only for an agent that has some.
import { errorMessage, SurefootError } from "../../core/errors.js";
import type { Json, JsonObject } from "../../core/json.js";
import { suggest } from "../../core/nearest.js";
import { paramNames, type ReadyProbe, type ReadyTool, type Toolbox } from "../../core/toolbox.js";
import type { Expression, Names } from "../../languages/program/expression.js";

export type ToolExpressions = { expect?: Expression; approval?: Expression; undo?: { tool: string; args: Expression } };

const ofTools = new WeakMap<ReadyTool, ToolExpressions>();
const ofProbes = new WeakMap<ReadyProbe, Expression>();

export const toolExpressions = (tool: ReadyTool): ToolExpressions | undefined => ofTools.get(tool);
export const probeExpression = (probe: ReadyProbe): Expression | undefined => ofProbes.get(probe);

/** Parses them all before a run starts, so that a slip is a config error and never a guard that lets all through. */
export async function compileExpressions(toolbox: Toolbox): Promise<void> {
  const tools = toolbox.tools.filter(
    ({ definition: one }) => one.expect || one.undo || typeof one.approval === "string",
  );
  const probes = [...toolbox.probes.values()].filter(({ test }) => typeof test === "string");
  if (tools.length + probes.length === 0) return;
  const { parseCall, parseExpression } = await import("../../languages/program/expression.js");

  for (const tool of tools) {
    const { expect, approval, undo } = tool.definition;
    const before = tool.schema.json.properties ? [...paramNames(tool.schema.json), "input"] : undefined;
    const after = before && [...before, "result"];
    const read = (key: string, source: unknown, known?: string[]) =>
      typeof source === "string"
        ? naming(`The ${key} of the tool "${tool.name}"`, () => using(parseExpression(source), known))
        : undefined;
    const undoing = (source: string) =>
      naming(`The undo of the tool "${tool.name}"`, () => {
        const call = parseCall(source);
        const names = toolbox.tools.map(({ scriptName }) => scriptName);
        if (!toolbox.find(call.tool)) throw new Error(`No tool "${call.tool}".${suggest(call.tool, names)}`);
        return { tool: call.tool, args: using(call.args, after) };
      });
    ofTools.set(tool, {
      expect: read("expect", expect, after),
      approval: read("approval", approval, before),
      undo: undo ? undoing(undo) : undefined,
    });
  }
  const roots = toolbox.tools.map(({ scriptName }) => scriptName.split(".")[0] as string);
  for (const probe of probes) {
    const known = [...probe.params, "input", "holds", ...roots];
    const parse = () => using(parseExpression(probe.test as string), known);
    ofProbes.set(probe, naming(`The probe "${probe.name}"`, parse));
  }
}

/** The names of a contract. A parameter that was left out is `null`. */
export function contractNames(tool: ReadyTool, args: JsonObject, more: JsonObject): Names {
  const params = paramNames(tool.schema.json);
  // A parameter called `input` keeps its name, but nothing that a model sends can pose as the run's input or a result.
  const own = (name: string): Json | undefined => (Object.hasOwn(args, name) ? args[name] : undefined);
  return (name) => {
    if (Object.hasOwn(more, name) && (name === "result" || !params.includes(name))) return more[name];
    return own(name) ?? (params.includes(name) ? null : own(name));
  };
}

function using(expression: Expression, known: string[] | undefined): Expression {
  const stray = known && expression.names.find((name) => !known.includes(name));
  if (stray) throw new Error(`"${stray}" means nothing here.${suggest(stray, known)}`);
  return expression;
}

function naming<T>(what: string, read: () => T): T {
  try {
    return read();
  } catch (cause) {
    throw new SurefootError("config", `${what}: ${errorMessage(cause)}`, { cause });
  }
}
