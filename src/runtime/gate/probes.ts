// Works out facts and rules against a source of facts. It knows nothing of runs.
import { isAbsolute, relative, sep } from "node:path";
import type { Rule, RuleContext } from "../../core/contracts.js";
import { type Fact, factKey } from "../../core/facts.js";
import type { Json, JsonObject } from "../../core/json.js";
import type { ReadyProbe, ReadyTool, Toolbox } from "../../core/toolbox.js";
import type { Names } from "../../languages/program/expression.js";
import { compiled } from "./expressions.js";
import { keepAsJson } from "./keep-as-json.js";

/** Where rules get their answers: the live world for a run, and the recorded reads for an old log. */
export type Facts = {
  readonly toolbox: Toolbox;
  readonly input: JsonObject;
  /** Throws if the read fails, and `UnknownFact` if its result cannot be known. */
  read(tool: string, args: JsonObject): Promise<Json>;
  /** Whether the calls so far have established the fact with this key. */
  known(key: string): boolean;
  /** The calls to a tool so far that succeeded and still stand. */
  calls(tool: string): { args: JsonObject; result: Json }[];
  /** Hears the name of each fact that is asked for. */
  onFact?(name: string): void;
};

/** A source of facts throws this when it has no way to know, as when a logged agent never made the read. */
export class UnknownFact extends Error {}

/** Probes may ask each other, but not round in a circle. */
const MAX_DEPTH = 8;

export async function holds(facts: Facts, fact: Fact, depth = 0): Promise<boolean> {
  facts.onFact?.(fact.name);
  const probe = facts.toolbox.probes.get(fact.name);
  if (!probe) return facts.known(factKey(fact)) !== fact.negated;
  if (depth >= MAX_DEPTH) throw new Error(`probes ask each other more than ${MAX_DEPTH} deep`);
  const args = Object.fromEntries(probe.params.map((name, n) => [name, fact.args[n] ?? null]));
  const given: JsonObject = { input: facts.input, ...args };
  const names: Names = (name) => (Object.hasOwn(given, name) ? given[name] : undefined);
  return (await evaluate(facts, probe, probe.test, args, names, depth + 1)) !== fact.negated;
}

/** Whether an expression or a function is true of these arguments. Throws if that cannot be worked out. */
export async function evaluate(
  facts: Facts,
  owner: ReadyTool | ReadyProbe,
  rule: Rule,
  args: JsonObject,
  names: Names,
  depth = 0,
): Promise<boolean> {
  const { toolbox } = facts;
  const asks = (name: string, ...given: Json[]) => holds(facts, { name, args: given, negated: false }, depth);
  const calls = (name: Json) => facts.calls(findToolName(toolbox, name));
  if (typeof rule === "function") {
    const context: RuleContext = {
      input: facts.input,
      call: (name, given = {}) => facts.read(name, keepAsJson(given) as JsonObject) as Promise<never>,
      holds: asks,
      calls: (name) => structuredClone(calls(name)),
    };
    return Boolean(await rule(structuredClone(args), context));
  }
  const expression = compiled(owner, rule);
  const probes = expression.called.filter((name) => toolbox.probes.has(name));
  const functions = {
    holds: (name: Json, ...given: Json[]) => asks(String(name), ...given),
    calls,
    within: isWithin,
    ...Object.fromEntries(probes.map((name) => [name, (...given: Json[]) => asks(name, ...given)])),
  };
  // A parameter hides a tool of its name, unless the expression calls that tool.
  const tools = toolbox.tools.map(({ scriptName }) => scriptName).filter((name) => expression.called.includes(name));
  return Boolean(await expression.consult(names, { tools, call: (name, given) => facts.read(name, given), functions }));
}

function findToolName(toolbox: Toolbox, name: Json): string {
  const [tool] = toolbox.withNested().flatMap((one) => one.find(String(name)) ?? []);
  if (!tool) throw new Error(`calls() was given ${JSON.stringify(name)}, which is no tool`);
  return tool.name;
}

/** Compares the paths as text, after resolving `.` and `..`. It does not follow links. */
function isWithin(path: Json, folder: Json): boolean {
  if (typeof path !== "string" || typeof folder !== "string" || path === "" || folder === "") {
    throw new Error("within() needs two paths, and one is missing or is not text");
  }
  // Where a relative path or a "~" leads depends on the tool.
  if (isAbsolute(path) !== isAbsolute(folder) || path.startsWith("~") !== folder.startsWith("~")) {
    throw new Error("within() cannot compare a relative path with an absolute one. Give the whole path");
  }
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}
