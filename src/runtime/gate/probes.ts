// Whether facts hold now.
import { errorMessage } from "../../core/errors.js";
import { type Fact, factKey, showFact } from "../../core/facts.js";
import type { Json, JsonObject } from "../../core/json.js";
import type { ProbeOptions } from "../../core/tool.js";
import type { ReadyProbe, ReadyTool } from "../../core/toolbox.js";
import { never } from "../execution/execution.js";
import type { RunScope } from "../run-scope.js";
import { groundFact } from "./contract.js";
import { probeExpression } from "./expressions.js";
import { pass } from "./gate.js";

/** Probes may ask each other, but not round in a circle. */
const MAX_DEPTH = 8;

export async function holds(run: RunScope, fact: Fact, depth = 0): Promise<boolean> {
  const probe = run.toolbox.probes.get(fact.name);
  if (!probe) return run.state.calls.facts.has(factKey(fact)) !== fact.negated;
  if (depth >= MAX_DEPTH) throw new Error(`probes ask each other more than ${MAX_DEPTH} deep`);
  const found = await run.track(inTime(run, consult(run, probe, fact.args, depth)));
  return Boolean(found) !== fact.negated;
}

/** Says that a fact does not hold and what would make it, or gives `undefined` if it holds. */
export async function whyNot(run: RunScope, fact: Fact): Promise<string | undefined> {
  try {
    if (await holds(run, fact)) return undefined;
  } catch (error) {
    if (run.execution.halted) return never();
    return `${showFact(fact)} could not be checked: ${errorMessage(error)}`;
  }
  const makers = run.toolbox.establishers(fact).map(({ name }) => name);
  return `${showFact(fact)} does not hold${makers.length > 0 ? ` (${makers.join(" or ")} would make it true)` : ""}`;
}

/** The gate's refusal for the first precondition that fails. Later ones may not make sense without it. */
export async function unmetRefusal(run: RunScope, tool: ReadyTool, args: JsonObject, more: readonly Fact[] = []) {
  for (const fact of [...tool.requires.map((pattern) => groundFact(run, tool, pattern, args)), ...more]) {
    const why = await whyNot(run, fact);
    if (why !== undefined) return `A precondition fails: ${why}.`;
  }
  return undefined;
}

async function consult(run: RunScope, probe: ReadyProbe, values: Json[], depth: number): Promise<unknown> {
  const args = Object.fromEntries(probe.params.map((name, n) => [name, values[n] ?? null]));
  const options: ProbeOptions = {
    input: run.input,
    call: (name, given = {}) => read(run, name, given),
    holds: (name, ...given) => holds(run, { name, args: given, negated: false }, depth + 1),
  };
  if (typeof probe.test === "function") return probe.test(args, options);
  const names: JsonObject = { input: run.input, ...args };
  return probeExpression(probe)?.consult((name) => (Object.hasOwn(names, name) ? names[name] : undefined), {
    tools: run.toolbox.tools.map(({ scriptName }) => scriptName),
    call: options.call,
    functions: { holds: (name, ...given) => options.holds(String(name), ...given) },
  });
}

async function read(run: RunScope, name: string, args: JsonObject): Promise<Json> {
  const tool = run.toolbox.find(name);
  if (tool?.writes) throw new Error(`${name} is a write, and a probe may only read`);
  if (tool?.definition.approval) throw new Error(`${name} needs approval, and a probe cannot wait for it`);
  const call = await pass(run, { key: run.keyOf(`probe-${run.execution.serial()}`), name, tool, args, aside: "probe" });
  if (call.status !== "ok") throw new Error(`${name}: ${call.error}`);
  return call.value;
}

/** A probe ends when it takes too long, or the run is over. */
function inTime(run: RunScope, work: Promise<unknown>): Promise<unknown> {
  const { execution, limits } = run;
  let timer: NodeJS.Timeout;
  let end: () => void;
  const cutShort = new Promise((_, reject) => {
    end = () => reject(new Error(`no answer came within ${limits.toolSeconds} s`));
    timer = setTimeout(end, limits.toolSeconds * 1000);
    execution.onAbort.add(end);
  });
  return Promise.race([work, cutShort]).finally(() => {
    clearTimeout(timer);
    execution.onAbort.delete(end);
  });
}
