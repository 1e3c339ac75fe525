// The search for a good plan. Most problems fall to a plain greedy search at once. On the others no one method is best,
// so several take turns. Turns go by counted effort and never by the clock, so one problem always gets the same plan.
import type { Budget, Effort, Work } from "../budget.js";
import { FF } from "./ff.js";
import { GreedySearch } from "./greedy.js";
import { findLandmarks } from "./landmarks.js";
import type { Space } from "./space.js";
import { findLikeness, type Likeness, Symmetry } from "./symmetry.js";
import { findUseless } from "./useless.js";
import { WidthSearch } from "./width.js";

/** How a method can end, other than by giving up: with a plan, a proof that there is none, or fewer operators. */
type Result = number[] | "unsolvable" | "narrowed";

/** A method in the race. `spent` starts below 0 by its head start. The more its effort weighs, the fewer turns it gets. */
type Runner = { work: Effort<Result | undefined>; spent: number; weight(): number };

/** The effort of one turn, which takes well under a millisecond. */
const TURN = 50_000;
/** Warming up the code of the other methods takes about as long as this effort, so the plain search gets as much first. */
const HEAD_START = 12_000_000;
/** Where one of the other searches suits a problem, this effort is often enough, so each gets it before all take turns. */
const FIRST_TRY = 2_000_000;
/** The plain search counts as stuck until it has taken this share off its first estimate, and its effort then weighs more. */
const HEADWAY = 0.4;
const STUCK_WEIGHT = 4;

/** A plan, or `undefined` if there is none. `patience` scales the head starts. */
export function* findPlan(space: Space, budget: Budget, patience = 1): Work<number[] | undefined> {
  const size = space.task.operators.needs.items.length;
  const heuristic = new FF(space.task);
  const runner = (work: Runner["work"], headStart: number, weight = () => 1): Runner => {
    return { work, spent: -headStart * patience, weight };
  };
  const search = new GreedySearch(space, heuristic, budget);
  const plain = runner(run(search, true), HEAD_START + 160 * size, () => (search.headway < HEADWAY ? STUCK_WEIGHT : 1));
  const methods = strongerMethods(space, heuristic, budget);
  // A unit of the analysis takes about twice as long as one of a search.
  const analysis = runner(methods.analysis(), 2_000_000 + 500 * size, () => 2);
  // The width search makes a relaxed plan for each goal, even where nothing is in its way.
  const width = () => runner(methods.width(), FIRST_TRY + 8 * size * space.task.goal.length);
  const greedy = () => runner(methods.greedy(), FIRST_TRY);

  let result = yield* race([plain, width(), analysis, greedy()], budget);
  // The stronger searches start again, since the useless operators had spoilt their estimates.
  if (result === "narrowed") result = yield* race([plain, width(), greedy()], budget);
  return Array.isArray(result) ? result : undefined;
}

/** Lets the runners use their head starts in order, and then gives each turn to whichever has spent the least. */
function* race(runners: Runner[], budget: Budget): Work<Result> {
  for (;;) {
    const next = whoseTurn(runners);
    const { done, value } = next.work.next();
    if (!done) next.spent += value * next.weight();
    else if (value) return value;
    else runners.splice(runners.indexOf(next), 1);
    if (budget.isDue()) yield;
  }
}

function whoseTurn(runners: Runner[]): Runner {
  let next = runners[0]!;
  for (let at = 1; at < runners.length && next.spent >= 0; at++)
    if (runners[at]!.spent < next.spent) next = runners[at]!;
  return next;
}

/** None of these prepares anything before its first turn. Both searches skip symmetric states. */
function strongerMethods(space: Space, heuristic: FF, budget: Budget) {
  let found: { likeness: Likeness | undefined } | undefined;

  function skipSymmetric(): Symmetry | undefined {
    found ??= { likeness: findLikeness(space.task) };
    return found.likeness && new Symmetry(space, found.likeness, budget);
  }

  function* analysis(): Runner["work"] {
    const useless = yield* findUseless(space.task, budget);
    if (!useless) return undefined;
    space.viable = useless.viable;
    if (!useless.operators.includes(1)) return undefined;
    space.useless.set(useless.operators);
    heuristic.exclude(useless.operators);
    return "narrowed";
  }

  function* width(): Runner["work"] {
    // It fills memory faster than the greedy searches, and must leave them room.
    return yield* run(new WidthSearch(space, heuristic, budget, skipSymmetric()), false, () => budget.canSpare(0));
  }

  function* greedy(): Runner["work"] {
    const landmarks = yield* findLandmarks(space, heuristic, budget);
    const symmetry = skipSymmetric();
    return yield* run(new GreedySearch(space, heuristic, budget, symmetry, landmarks), symmetry === undefined);
  }

  return { analysis, width, greedy };
}

function* run(search: GreedySearch | WidthSearch, missesNothing: boolean, mayGoOn = () => true): Runner["work"] {
  while (mayGoOn()) {
    search.effort = 0;
    while (!search.plan && search.effort < TURN) if (!search.advance()) return missesNothing ? "unsolvable" : undefined;
    if (search.plan) return search.plan;
    yield search.effort;
  }
  return undefined;
}
