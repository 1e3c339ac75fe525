// The true state of a run, as far as a goal depends on it.
import pLimit from "p-limit";
import { errorMessage } from "../../core/errors.js";
import { type Fact, showFact } from "../../core/facts.js";
import { buildSetting, factOfKey, factsToProbe, type Goal, type Setting } from "../../languages/domain/setting.js";
import type { Run } from "../../runtime/run.js";

/** A probe may call a tool, so the planner must not ask about every pair of a thousand things. */
export const MAX_PROBES = 5000;

export type Observation = {
  setting: Setting;
  holding: Fact[];
  /** What went wrong with each probe that gave no answer. Its fact counts as false. */
  doubts: string[];
};

/** Gives `undefined` if that would take over `MAX_PROBES` probes. It reads the run's state, so use it inside `record`. */
export async function observe(run: Run, goal: Goal, everything = false): Promise<Observation | undefined> {
  const { facts } = run.state.calls;
  const { probes } = run.toolbox;
  const known = [...facts].map(factOfKey);
  const left = { facts: goal.facts, calls: goal.calls.filter((name) => !run.state.calls.hasCalled(name)) };
  const tools = run.tools.filter(({ name, ensures }) => ensures.length > 0 || left.calls.includes(name));
  const setting = await buildSetting({ tools, known, input: run.input, goal: left, everything });
  const asked = factsToProbe(setting, (name) => probes.has(name), MAX_PROBES);
  if (!asked) return undefined;
  const doubts: string[] = [];
  const answer = (fact: Fact) =>
    run.holds(fact).catch((error) => {
      doubts.push(`${showFact(fact)} could not be checked: ${errorMessage(error)}`);
      return false;
    });
  const limit = pLimit(run.limits.parallel);
  const answers = await Promise.all(asked.map((fact) => limit(answer, fact)));
  const holding = [...known.filter(({ name }) => !probes.has(name)), ...asked.filter((_, at) => answers[at])];
  return { setting, holding, doubts };
}
