// The chance that a call would succeed now.
import { SurefootError } from "../../core/errors.js";
import { showFact } from "../../core/facts.js";
import type { Journal } from "../../core/journal.js";
import type { JsonObject } from "../../core/json.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { groundFact } from "../../runtime/gate/contract.js";
import { whyNot } from "../../runtime/gate/live-facts.js";
import type { Run } from "../../runtime/run.js";
import { type Call, callSignature } from "../../runtime/writes/ledger.js";
import type { Candidate } from "./candidates.js";

/** The chance, from 0 to 1, that a call whose preconditions hold would succeed now. */
export type ValueFunction = (call: { tool: string; args: JsonObject }) => number | PromiseLike<number>;

/** How many of the latest runs are learned from. */
const MAX_RUNS = 100;

/** It consults probes, so it belongs inside `record`. */
export async function scoreAffordances(run: Run, candidates: Candidate[], value: ValueFunction): Promise<number[]> {
  // Many candidates share a precondition, and a probe may be slow.
  const held = new Map<string, boolean>();
  const applies = async (tool: ReadyTool, args: JsonObject) => {
    for (const pattern of tool.requires) {
      const fact = groundFact(run, tool, pattern, args);
      const key = showFact(fact);
      if (!held.has(key)) held.set(key, (await whyNot(run, fact)) === undefined);
      if (!held.get(key)) return false;
    }
    return true;
  };
  const affordances: number[] = [];
  for (const { tool, args, text } of candidates) {
    const chance = (await applies(run.toolbox.find(tool) as ReadyTool, args)) ? await value({ tool, args }) : 0;
    if (!(typeof chance === "number" && chance >= 0 && chance <= 1)) {
      throw new SurefootError("config", `An affordance must be from 0 to 1, but that of "${text}" is ${chance}.`);
    }
    affordances.push(chance);
  }
  return affordances;
}

type Try = Pick<Call, "tool" | "args" | "status">;

/** The calls that ran in the journal's other runs. */
export async function pastTries(journal: Pick<Journal, "list" | "read"> | undefined, except: string): Promise<Try[]> {
  const tries: Try[] = [];
  for (const { id } of (await journal?.list({ limit: MAX_RUNS })) ?? []) {
    if (id === except) continue;
    const begun = new Map<string, Omit<Try, "status">>();
    for (const event of (await journal?.read(id)) ?? []) {
      if (event.type === "intent" && !event.aside) begun.set(event.key, { tool: event.tool, args: event.args });
      if (event.type !== "result") continue;
      const call = begun.get(event.key);
      if (call) tries.push({ ...call, status: event.status });
    }
  }
  return tries;
}

/** Each call's share of successes. It starts from its tool's share, and that from 1, each weighing as one try. */
export function successRate(tries: Iterable<Try>): ValueFunction {
  const [ofTool, ofCall] = [new Map<string, Tally>(), new Map<string, Tally>()];
  for (const one of tries) {
    if (one.status !== "ok" && one.status !== "error") continue;
    count(ofTool, one.tool, one.status === "ok");
    count(ofCall, callSignature(one), one.status === "ok");
  }
  return (call) => share(ofCall.get(callSignature(call)), share(ofTool.get(call.tool), 1));
}

type Tally = { successes: number; tries: number };

function count(tallies: Map<string, Tally>, key: string, succeeded: boolean): void {
  const { successes, tries } = tallies.get(key) ?? { successes: 0, tries: 0 };
  tallies.set(key, { successes: successes + Number(succeeded), tries: tries + 1 });
}

function share(tally: Tally | undefined, start: number): number {
  return tally ? (tally.successes + start) / (tally.tries + 1) : start;
}
