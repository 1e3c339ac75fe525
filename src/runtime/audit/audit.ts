// Whether the journal bears out a claim to be done.
import { SurefootError } from "../../core/errors.js";
import { goalFact, readFact } from "../../core/facts.js";
import { suggest } from "../../core/nearest.js";
import { whyNeverTrue } from "../../core/never-true.js";
import type { Toolbox } from "../../core/toolbox.js";
import { whyNot } from "../gate/live-facts.js";
import type { RunScope } from "../run-scope.js";
import { type Call, within } from "../writes/ledger.js";
import { describe } from "./receipt.js";

/** A model or a user needs the first few failures, not thousands. */
const MAX_SHOWN = 10;

/** What keeps the scope's work from being done. */
export async function audit(run: RunScope): Promise<string[]> {
  const { audited, require, checks } = run.scoped;
  // First, since a check that passes may settle failed writes.
  const lacking: string[] = [];
  for (const check of checks) lacking.push(...(await run.track(check())));
  const failed = [...run.state.calls.unsettled].filter(({ key }) => within(key, audited));
  const reasons = failed.slice(0, MAX_SHOWN).map(describeFailure);
  if (failed.length > MAX_SHOWN) reasons.push(`${failed.length - MAX_SHOWN} more writes failed.`);
  for (const requirement of require) {
    const why = await unmet(run, requirement);
    if (why !== undefined) reasons.push(why);
  }
  return [...reasons, ...lacking];
}

export const describeFailure = (call: Call): string => `#${call.number} ${describe(call)}`;

async function unmet(run: RunScope, requirement: string): Promise<string | undefined> {
  const pattern = run.toolbox.find(requirement) ? undefined : readFact(requirement);
  if (pattern) {
    const why = await whyNot(run, goalFact(pattern));
    return why && `The goal is not met: ${why.replace(/\.$/, "")}.`;
  }
  const name = run.toolbox.find(requirement)?.name ?? requirement;
  return run.state.calls.hasCalled(name) ? undefined : `${name} is required, and no call to it has succeeded.`;
}

/** Refuses a requirement that is neither a tool nor a fact, before any work is spent on it. */
export function checkRequirements(require: readonly string[], toolbox: Toolbox): void {
  for (const requirement of require) {
    const fact = readFact(requirement);
    const why = fact?.negated && whyNeverTrue(fact.name, fact.terms.length, toolbox);
    if (why) throw new SurefootError("usage", `The requirement "${requirement}" would always hold: ${why}`);
  }
  const stray = require.find((one) => !toolbox.find(one) && !readFact(one));
  if (stray === undefined) return;
  const names = toolbox.tools.map(({ name }) => name);
  const what = `The requirement "${stray}" is neither a tool nor a fact such as listed("milk").`;
  throw new SurefootError("usage", `${what}${suggest(stray, names)}`);
}
