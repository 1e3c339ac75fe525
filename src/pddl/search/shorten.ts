import type { Budget, Work } from "../budget.js";
import { holds, type Space, type State } from "./space.js";

/** Steps that may be replayed in all, since the work grows with the square of a plan's length. */
const MOST_REPLAYS = 300_000;

/** Drops from `plan` each step that the goal can do without, with the later steps that depended on it. */
export function* shorten(plan: number[], space: Space, budget: Budget): Work<void> {
  const { needs } = space.task.operators;
  const hasDerived = space.task.factCount > space.task.basicCount;
  const spare = space.blank();
  const before = space.initial();
  const trial = space.blank();
  let replays = 0;

  function take(state: State, operator: number): void {
    space.apply(state, operator, spare);
    state.set(spare);
    if (hasDerived) space.open(state);
  }

  /** The steps after `skipped` that still apply without it, if they reach the goal. */
  function restWithout(skipped: number): number[] | undefined {
    const rest: number[] = [];
    trial.set(before);
    for (let at = skipped + 1; at < plan.length; at++) {
      if (!holds(trial, needs, plan[at]!)) continue;
      take(trial, plan[at]!);
      rest.push(plan[at]!);
    }
    replays += rest.length;
    return space.isGoal(trial) ? rest : undefined;
  }

  space.open(before);
  for (let at = 0; at < plan.length && replays < MOST_REPLAYS; ) {
    const rest = restWithout(at);
    if (rest) {
      plan.length = at;
      for (const operator of rest) plan.push(operator);
    } else take(before, plan[at++]!);
    if (budget.isDue()) yield;
  }
}
