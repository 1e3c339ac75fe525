import type { Budget, Work } from "../budget.js";
import { holds, type Space } from "./space.js";

/** Steps that may be replayed in all, since the work grows with the square of a plan's length. */
const MAX_REPLAYS = 500_000;

/** Drops from `plan` each step that the goal can do without, with the later steps that depended on it. */
export function* shorten(plan: number[], space: Space, budget: Budget): Work<void> {
  const { needs } = space.task.operators;
  const before = space.initial();
  const trial = space.blank();
  const vital = vitalSteps(plan, space);
  let replays = 0;

  /** The steps after `skipped` that still apply without it, if they reach the goal. */
  function restWithout(skipped: number): number[] | undefined {
    const rest: number[] = [];
    trial.set(before);
    for (let at = skipped + 1; at < plan.length; at++) {
      const operator = plan[at]!;
      replays++;
      if (holds(trial, needs, operator)) {
        space.take(trial, operator);
        rest.push(operator);
      } else if (vital.has(operator)) return undefined;
    }
    return space.isGoal(trial) ? rest : undefined;
  }

  space.open(before);
  for (let at = 0; at < plan.length && replays < MAX_REPLAYS; ) {
    const rest = vital.has(plan[at]!) ? undefined : restWithout(at);
    if (rest) {
      plan.length = at;
      for (const operator of rest) plan.push(operator);
    } else space.take(before, plan[at++]!);
    if (budget.isDue()) yield;
  }
}

/** The operators whose one use is the only step to give some goal. Most trials fail on one of them early. */
function vitalSteps(plan: number[], { task }: Space): Set<number> {
  const { firstEffect } = task.operators;
  const { starts, items } = task.effects.adds;
  const givers = new Map<number, number[]>();
  for (const fact of task.goal) givers.set(fact, []);
  for (const fact of task.init) givers.delete(fact);
  for (const operator of plan) {
    const end = starts[firstEffect[operator + 1]!]!;
    for (let at = starts[firstEffect[operator]!]!; at < end; at++) givers.get(items[at]!)?.push(operator);
  }
  return new Set([...givers.values()].filter((steps) => steps.length === 1).flat());
}
