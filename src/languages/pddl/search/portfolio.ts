// The search for a good plan. Most problems fall to a plain greedy search at once. On the others no one method is best,
// so several take turns. Turns go by counted effort and never by the clock, so one problem always gets the same plan.
import type { Budget, Effort, Work } from "../budget.js";
import { prune } from "../ground/prune.js";
import { FF } from "./ff.js";
import { GreedySearch } from "./greedy.js";
import { findLandmarks } from "./landmarks.js";
import { Space } from "./space.js";
import { findLikeness, Symmetry } from "./symmetry.js";
import { findUseless } from "./useless.js";
import { WidthSearch } from "./width.js";

/** A plan's steps are operators of its space, which may have fewer than the one that the search began with. */
export type Found = { space: Space; steps: number[] };

/** How a method can end, other than by giving up: with a plan, a proof that there is none, or operators to leave out. */
type Result = Found | "unsolvable" | Uint8Array;

/** A method that takes turns. Its effort counts `weight` times, so a heavier one gets fewer. */
type Runner = { work: Effort<Result | undefined>; spent: number; weight: number };

/** The effort of one turn, which takes well under a millisecond. */
const TURN = 50_000;
/** The plain search stays in the race with a small share, because it alone is sure to miss nothing. */
const PLAIN_WEIGHT = 16;

/** The effort that the plain search gets to itself. It is about what preparing the other methods takes. */
function headStartFor({ task }: Space): number {
  return 2_000_000 + 50 * task.operators.needs.items.length;
}

/** A plan, or `undefined` if there is none. */
export function* findPlan(space: Space, budget: Budget, headStart = headStartFor(space)): Work<Found | undefined> {
  const heuristic = new FF(space.task);
  const work = run(new GreedySearch(space, heuristic, budget), space, true);
  const plain = { work, spent: -headStart * PLAIN_WEIGHT, weight: PLAIN_WEIGHT };
  const analysis = { work: findUseless(space.task, budget), spent: -headStart, weight: 1 };
  let result = yield* race([plain], budget, 0);
  result ??= yield* race([plain, analysis, ...stronger(space, heuristic, budget)], budget);
  if (result instanceof Uint8Array) {
    const smaller = new Space(yield* prune(space.task, budget, result));
    plain.spent = 0;
    result = yield* race([plain, ...stronger(smaller, new FF(smaller.task), budget)], budget);
  }
  return result === "unsolvable" ? undefined : (result as Found);
}

/** Gives turns to whichever runner has spent the least, until one has a result or all have spent `limit`. */
function* race(runners: Runner[], budget: Budget, limit = Number.POSITIVE_INFINITY): Work<Result | undefined> {
  for (;;) {
    const next = runners.reduce((least, runner) => (runner.spent < least.spent ? runner : least));
    if (next.spent >= limit) return undefined;
    const { done, value } = next.work.next();
    if (!done) next.spent += value * next.weight;
    else if (value) return value;
    else runners.splice(runners.indexOf(next), 1);
    if (budget.isDue()) yield;
  }
}

/** Greedy search with landmarks, and width search. Both skip symmetric states, and prepare nothing before their first turn. */
function stronger(space: Space, heuristic: FF, budget: Budget): Runner[] {
  let found: { likeness: ReturnType<typeof findLikeness> } | undefined;
  function symmetry(): Symmetry | undefined {
    found ??= { likeness: findLikeness(space.task) };
    return found.likeness && new Symmetry(space, found.likeness, budget);
  }
  function* greedy(): Effort<Result | undefined> {
    const landmarks = yield* findLandmarks(space, heuristic, budget);
    const skipping = symmetry();
    return yield* run(new GreedySearch(space, heuristic, budget, skipping, landmarks), space, !skipping);
  }
  function* width(): Effort<Result | undefined> {
    const search = new WidthSearch(space, heuristic, budget, symmetry());
    // It fills memory faster than the greedy searches, and must leave them room.
    return yield* run(search, space, false, () => budget.canSpare(0));
  }
  return [greedy(), width()].map((work) => ({ work, spent: 0, weight: 1 }));
}

function* run(
  search: GreedySearch | WidthSearch,
  space: Space,
  missesNothing: boolean,
  mayGoOn = () => true,
): Effort<Result | undefined> {
  while (mayGoOn()) {
    search.effort = 0;
    while (!search.plan && search.effort < TURN) if (!search.advance()) return missesNothing ? "unsolvable" : undefined;
    if (search.plan) return { space, steps: search.plan };
    yield search.effort;
  }
  return undefined;
}
