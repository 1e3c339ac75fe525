import type { Budget, Work } from "../budget.js";
import { holds, type Space } from "./space.js";

/** Steps that may be replayed in all, since the work grows with the square of a plan's length. */
const MAX_REPLAYS = 500_000;

/** Drops from `plan` each step that the goal can do without, with the later steps that depended on it. */
export function* shorten(plan: number[], space: Space, budget: Budget): Work<void> {
  const { needs } = space.task.operators;
  const before = space.initial();
  const trial = space.blank();
  let replays = 0;

  /** The steps after `skipped` that still apply without it, if they reach the goal. */
  function restWithout(skipped: number): number[] | undefined {
    const rest: number[] = [];
    trial.set(before);
    for (let at = skipped + 1; at < plan.length; at++) {
      if (!holds(trial, needs, plan[at]!)) continue;
      space.take(trial, plan[at]!);
      rest.push(plan[at]!);
    }
    replays += plan.length - skipped;
    return space.isGoal(trial) ? rest : undefined;
  }

  space.open(before);
  for (let at = 0; at < plan.length && replays < MAX_REPLAYS; ) {
    const rest = restWithout(at);
    if (rest) {
      plan.length = at;
      for (const operator of rest) plan.push(operator);
    } else space.take(before, plan[at++]!);
    if (budget.isDue()) yield;
  }
}
