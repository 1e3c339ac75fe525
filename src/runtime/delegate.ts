import { canonical, type Json } from "../core/json.js";
import { audit } from "./audit/audit.js";
import { Run, type Strategy } from "./run.js";
import type { RunScope } from "./run-scope.js";
import { type AgentConfig, rootScope, type Scope } from "./scope.js";

/** Lets another agent work on a goal inside this run. Gives its result, or throws why it has none. */
export async function delegate(
  outer: RunScope,
  goal: string,
  { agentConfig, strategy }: { agentConfig: AgentConfig; strategy: Strategy },
  changes?: Partial<Scope>,
): Promise<Json> {
  const { model, words, tainted, reuse } = outer.scoped;
  const { calls, round } = outer.state;
  const own = calls.get(outer.key);
  // An earlier call that failed half way has left writes, which this one must not make again.
  const failed = calls
    .to(own?.tool ?? "")
    .filter((call) => call.number < (own?.number ?? 0) && call.round === round && calls.unsettled.has(call))
    // With other arguments a routine does another job, while a goal may only be worded anew.
    .filter((call) => !changes?.arguments || canonical(call.args) === canonical(own?.args ?? null));
  // A model wrote this goal, so it does not count among the user's words. Nor has anyone approved its calls.
  const here = {
    ...rootScope({ ...agentConfig, model: agentConfig.model ?? model }, goal, outer.key),
    delegated: true,
    rootToolbox: outer.scoped.rootToolbox ?? outer.toolbox,
    session: outer.scoped.session,
    cancelsReads: outer.scoped.cancelsReads,
    reuse: [...failed.map(({ key }) => ({ from: key, here: outer.key })), ...reuse],
    words,
    tainted,
    ...changes,
  };
  const run = new Run(outer.execution, outer.key, here);
  const ending = await strategy(run);
  if (ending.status === "incomplete") throw new Error([ending.why, ending.answer].filter(Boolean).join("\n"));
  const reasons = await audit(run);
  if (reasons.length > 0) throw new Error(reasons.join("\n"));
  return ending.value ?? ending.answer;
}
