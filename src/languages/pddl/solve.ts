import { Budget, Exhausted, type Work } from "./budget.js";
import { ground } from "./ground/ground.js";
import { type Problem, startingCost } from "./model.js";
import { findPlan } from "./search/portfolio.js";
import { shorten } from "./search/shorten.js";
import { Space } from "./search/space.js";

export type Progress = {
  seconds: number;
  /** States expanded so far. */
  expanded: number;
  /** The fewest steps that seem to remain or, in an optimal search, a cost that no plan is below. */
  estimate: number | null;
};

export type SolveOptions = {
  /** Find a cheapest plan, which can take far longer than finding a good one. */
  optimal?: boolean;
  /** 60 by default. */
  seconds?: number;
  /** For the ground task and the search. 1,024 by default. */
  megabytes?: number;
  /** Makes the search reject with the signal's reason. */
  signal?: AbortSignal;
  /** Called about four times a second. */
  onProgress?(progress: Progress): void;
};

export type Solution = {
  /** `unsolvable` is a proof that no plan exists. `limit` says nothing either way. */
  status: "solved" | "unsolvable" | "limit";
  /** Steps such as `(pick-up a)`. Empty unless it is solved. */
  plan: string[];
  cost: number | null;
  expanded: number;
  message: string;
};

export const MAX = { seconds: 2_000_000, megabytes: 8192 };

/** Searches for a plan. It works in short slices, between which the event loop runs. */
export async function solve(problem: Problem, options: SolveOptions = {}): Promise<Solution> {
  const { optimal = false, seconds = 60, megabytes = 1024, signal, onProgress } = options;
  for (const [name, value] of [
    ["seconds", seconds],
    ["megabytes", megabytes],
  ] as const) {
    if (!(value > 0 && value <= MAX[name])) throw new RangeError(`${name} must be above 0 and at most ${MAX[name]}.`);
  }
  const search = optimal ? (await import("./search/astar.js")).astar : findPlan;
  const budget = new Budget(seconds, megabytes);
  let found: { space: Space; steps: number[] } | undefined;

  function* work(): Work<void> {
    const task = yield* ground(problem, budget);
    if (!task) return;
    if (budget.isDue()) yield;
    const space = new Space(task);
    const steps = yield* search(space, budget);
    if (!steps) return;
    found = { space, steps };
    if (!optimal) yield* shorten(steps, space, budget);
  }

  const ended = (status: Solution["status"], message: string, plan: string[] = [], cost: number | null = null) => {
    return { status, plan, cost, expanded: budget.expanded, message };
  };
  try {
    signal?.throwIfAborted();
    for (let slices = work(), count = 1; !slices.next().done; count++) {
      if (count % 10 === 0)
        onProgress?.({ seconds: budget.elapsed, expanded: budget.expanded, estimate: budget.estimate });
      await new Promise((resume) => setTimeout(resume));
      signal?.throwIfAborted();
      budget.resume();
    }
  } catch (error) {
    if (!(error instanceof Exhausted)) throw error;
    // A plan whose shortening ran out of time is still a plan.
    if (!found) return ended("limit", error.message);
  }
  if (!found) return ended("unsolvable", "No plan exists.");
  const { costs, nameOf } = found.space.task.operators;
  const cost = found.steps.reduce((sum, operator) => sum + costs[operator]!, startingCost(problem));
  const length = `${found.steps.length} step${found.steps.length === 1 ? "" : "s"}`;
  return ended(
    "solved",
    `Found ${optimal ? "a cheapest" : "a"} plan: ${length}, cost ${cost}.`,
    found.steps.map(nameOf),
    cost,
  );
}
