// Lazy greedy best-first search. A step waits in the queues under its parent's estimate, and the state that it
// leads to is only made and judged when its turn comes.
import type { Budget, Work } from "../budget.js";
import { FF } from "./ff.js";
import { Frontier } from "./frontier.js";
import { Lookahead } from "./lookahead.js";
import type { Space, State } from "./space.js";
import { Tree } from "./tree.js";

/** A leap makes a plan somewhat longer, so it is only tried while the estimate times the task's size is above this. */
const WORTH_A_LEAP = 10_000;

/** A plan, or `undefined` once every state that is no dead end has been seen. */
export function* greedy(space: Space, budget: Budget): Work<number[] | undefined> {
  const tree = new Tree(space, budget);
  const heuristic = new FF(space.task);
  const frontier = new Frontier(budget);
  const parent = space.blank();
  const state = space.initial();
  /** For each estimate, the facts of the states that had it. */
  const seen = new Map<number, State>();
  // A leap follows a relaxed plan that only counts steps, which is no guide where their costs differ.
  const costsAlike = space.task.operators.costs.every((cost, _, costs) => cost === costs[0]);
  let lookahead: Lookahead | undefined;
  let best = Number.POSITIVE_INFINITY;

  /** Queues the steps from a state, and says whether to leap from it. */
  function expand(node: number): boolean {
    const estimate = heuristic.estimate(space.facts, space.factCount);
    if (estimate < 0) return false;
    const isBest = estimate < best;
    if (isBest) {
      best = estimate;
      budget.estimate = estimate;
      frontier.boost();
    }
    budget.expanded++;
    const novel = isNovel(estimate);
    const { applicable } = space;
    const count = space.listApplicable(state);
    // Preferred steps move to the front.
    let preferred = 0;
    for (let at = 0; at < count; at++) {
      const operator = applicable[at]!;
      if (heuristic.preferred[operator] !== heuristic.round) continue;
      applicable[at] = applicable[preferred]!;
      applicable[preferred++] = operator;
    }
    frontier.push(node, applicable, count, preferred, estimate, novel);
    return isBest && costsAlike && estimate * heuristic.relaxed.owners.length > WORTH_A_LEAP;
  }

  /** Whether the state has a fact that no state with the same estimate had. Such states lead off plateaus. */
  function isNovel(estimate: number): boolean {
    if (!seen.has(estimate)) {
      budget.take(state.byteLength);
      seen.set(estimate, space.blank());
    }
    const known = seen.get(estimate)!;
    let news = 0;
    for (let word = 0; word < state.length; word++) {
      news |= state[word]! & ~known[word]!;
      known[word]! |= state[word]!;
    }
    return news !== 0;
  }

  /** Takes the step that was popped, and says whether it led to a new state. */
  function advance(): boolean {
    const node = tree.states.size;
    if (space.readsDerived) tree.open(frontier.parent, parent);
    else tree.states.read(frontier.parent, parent);
    space.apply(parent, frontier.operator, state);
    if (tree.states.add(state) < node) return false;
    tree.link(node, frontier.parent, frontier.operator);
    return true;
  }

  /** Follows the relaxed plan from a state, and says whether that led to a new one. */
  function leap(from: number): boolean {
    const node = tree.states.size;
    lookahead ??= new Lookahead(space, heuristic);
    const operators = lookahead.leap(state);
    if (tree.states.add(state) < node) return false;
    tree.linkFar(node, from, operators);
    return true;
  }

  tree.states.add(state);
  for (let isNew = true; ; ) {
    if (budget.isDue()) yield;
    if (isNew) {
      const node = tree.states.size - 1;
      space.open(state);
      if (space.isGoal(state)) return tree.pathTo(node);
      if (expand(node) && leap(node)) continue;
    }
    if (!frontier.pop()) return undefined;
    isNew = advance();
  }
}
