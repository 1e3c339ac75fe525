// The live world as a source of facts. A probe's reads are recorded, and are not the agent's own work.
import { asList } from "../../core/contracts.js";
import type { CallHead } from "../../core/events.js";
import type { Fact } from "../../core/facts.js";
import type { Json, JsonObject } from "../../core/json.js";
import { never } from "../execution/execution.js";
import type { RunScope } from "../run-scope.js";
import { callSignature, stands } from "../writes/call.js";
import { argumentsRefusal, decoded } from "./arguments.js";
import { applyContract } from "./contract.js";
import { checkFact } from "./decide.js";
import { execute, finish } from "./execute.js";
import { parseArguments } from "./parse.js";
import { type Facts, holds } from "./probes.js";
import type { Result } from "./result.js";

/** What a decision rested on, and so what must not change before its write is recorded. */
export type Dependencies = { facts: Set<string>; calls: Set<string>; reads: boolean };

/** Make one for each decision: its probes share their reads. */
export function liveFacts(run: RunScope, used?: Dependencies): Facts {
  const { calls } = run.state;
  const reads = new Map<string, Promise<Json>>();
  return {
    toolbox: run.toolbox,
    input: structuredClone(run.input),
    async read(name, args) {
      if (used) used.reads = true;
      const signature = callSignature({ tool: run.toolbox.find(name)?.name ?? name, args });
      const reading = reads.get(signature) ?? read(run, name, args);
      reads.set(signature, reading);
      return structuredClone(await reading);
    },
    known: (key) => calls.facts.has(key),
    calls(tool) {
      used?.calls.add(tool);
      const standing = calls.to(tool).filter((call) => !call.aside && stands(call) && (call.write || !call.missed));
      return standing.map(({ args, value }) => ({ args, result: value }));
    },
    onFact: (name) => used?.facts.add(name),
  };
}

/** Whether a fact holds now. Throws if its probe does. */
export function holdsNow(run: RunScope, fact: Fact): Promise<boolean> {
  return inTime(run, holds(liveFacts(run), fact));
}

/** Says that a fact does not hold and what would make it, or gives `undefined` if it holds. */
export async function whyNot(run: RunScope, fact: Fact): Promise<string | undefined> {
  const checking = inTime(run, checkFact(fact, liveFacts(run)));
  const reason = await checking.catch((error: Error) => ({
    message: `${fact.name} could not be checked: ${error.message}`,
  }));
  return reason && run.execution.halted ? never() : reason?.message;
}

async function read(run: RunScope, name: string, given: JsonObject): Promise<Json> {
  const tool = run.toolbox.find(name);
  if (!tool) throw new Error(`there is no tool "${name}"`);
  if (tool.writes) throw new Error(`${name} is a write, and a probe may only read`);
  if (asList(tool.definition.approval).some(Boolean)) {
    throw new Error(`${name} needs approval, and a probe cannot wait for it`);
  }
  const written = decoded(given, tool.schema.json);
  const parsed = await parseArguments(tool.schema, written);
  const key = run.keyOf(`probe-${run.execution.serial()}`);
  const head: CallHead = { key, tool: tool.name, args: parsed.issues ? written : parsed.args, aside: "probe" };
  // A read is never uncertain.
  const result = parsed.issues
    ? argumentsRefusal(tool, parsed.issues)
    : ((await execute(run, { tool, head, value: parsed.value })) as Result);
  const call = await finish(run, head, result.status === "ok" ? applyContract(run, tool, head, result) : result);
  if (call.status !== "ok") throw new Error(`${name}: ${call.error}`);
  return call.value;
}

/** Work on rules is given up when it takes too long, or the run is over. */
export function inTime<T>(run: RunScope, work: Promise<T>): Promise<T> {
  const { execution, limits } = run;
  let timer: NodeJS.Timeout;
  let end: () => void;
  const cutShort = new Promise<never>((_, reject) => {
    end = () => reject(new Error(`no answer came within ${limits.toolSeconds} s`));
    timer = setTimeout(end, limits.toolSeconds * 1000);
    execution.onAbort.add(end);
  });
  return run.track(Promise.race([work, cutShort])).finally(() => {
    clearTimeout(timer);
    execution.onAbort.delete(end);
  });
}
