import type { Json } from "../core/json.js";
import { audit } from "./audit.js";
import { Run, type Strategy } from "./run.js";
import { type Crew, widest } from "./scope.js";

/** Lets another agent work on a goal inside this run. Gives its result, or throws why it has none. */
export async function delegate(
  outer: Run,
  goal: string,
  { crew, strategy }: { crew: Crew; strategy: Strategy },
): Promise<Json> {
  const { model, approved, words } = outer.here;
  // A model wrote this goal, so it does not count among the person's words.
  const here = {
    ...widest({ ...crew, model: crew.model ?? model }, goal, outer.key),
    delegated: true,
    approved,
    words,
  };
  const run = new Run(outer.stretch, outer.key, here);
  const ending = await strategy(run);
  if (ending.status === "incomplete") throw new Error([ending.why, ending.answer].filter(Boolean).join("\n"));
  const reasons = await audit(run);
  if (reasons.length > 0) throw new Error(reasons.join("\n"));
  return ending.value ?? ending.answer;
}
