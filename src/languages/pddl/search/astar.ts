import type { Budget, Work } from "../budget.js";
import { Heap } from "./heap.js";
import { LmCut } from "./lmcut.js";
import type { Space } from "./space.js";
import { Tree } from "./tree.js";

/** A* with LM-cut: a cheapest plan, or `undefined` if there is none. A state met again more cheaply is reopened. */
export function* astar(space: Space, budget: Budget): Work<number[] | undefined> {
  const { costs } = space.task.operators;
  const tree = new Tree(space, budget);
  const heuristic = new LmCut(space.task, budget);
  const open = new Heap(budget);
  const state = space.blank();
  const next = space.initial();
  /** For each node, side by side: the cost of the best way to it, and its estimate. */
  let scores: Float64Array = new Float64Array(1024);

  function* meet(parent: number, operator: number, cost: number): Work<void> {
    const known = tree.states.size;
    const node = tree.states.add(next);
    if (node === known) {
      if (2 * node === scores.length) scores = budget.grown(scores, 0);
      space.open(next);
      const { facts, factCount } = space;
      scores[2 * node + 1] = yield* node === 0
        ? heuristic.estimate(facts, factCount)
        : heuristic.estimateAfter(operator, facts, factCount);
    } else if (scores[2 * node]! <= cost) return;
    const estimate = scores[2 * node + 1]!;
    scores[2 * node] = cost;
    tree.link(node, parent, operator);
    if (Number.isFinite(estimate)) open.push(node, cost + estimate, estimate);
  }

  yield* meet(0, 0, 0);
  while (open.size > 0) {
    const node = open.pop();
    const cost = scores[2 * node]!;
    if (cost + scores[2 * node + 1]! < open.key) continue;
    tree.open(node, state);
    if (space.isGoal(state)) return tree.pathTo(node);
    budget.estimate = Math.max(budget.estimate ?? 0, open.key);
    // This finds the cuts that the successors start from, and may show that the node's turn has not come yet.
    const afresh = yield* heuristic.estimate(space.facts, space.factCount);
    if (afresh > scores[2 * node + 1]!) {
      scores[2 * node + 1] = afresh;
      open.push(node, cost + afresh, afresh);
      continue;
    }
    budget.expanded++;
    for (let at = 0, count = space.listApplicable(state); at < count; at++) {
      const operator = space.applicable[at]!;
      space.apply(state, operator, next);
      yield* meet(node, operator, cost + costs[operator]!);
      if (budget.isDue()) yield;
    }
  }
  return undefined;
}
