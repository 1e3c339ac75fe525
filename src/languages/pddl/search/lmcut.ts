// The LM-cut heuristic. It finds a set of operators of which every plan needs one, charges the cheapest, takes
// that much off them all, and repeats. All the effects of an operator share its cost, so the sum never exceeds
// the true cost, with conditional effects too.
import type { Budget, Work } from "../budget.js";
import { invert, type Lists, lengthsOf } from "../lists.js";
import type { Task } from "../task.js";
import { Heap } from "./heap.js";
import { type Relaxation, relax } from "./relax.js";

const UNREACHED = Number.POSITIVE_INFINITY;
const NEAR_GOAL = 1;
const NEAR_START = 2;

type Cut = { operators: number[]; cost: number };

export class LmCut {
  private readonly relaxed: Relaxation;
  private readonly operators: Task["operators"];
  private readonly users: Lists;
  private readonly givers: Lists;
  private readonly sizes: Int32Array;
  private readonly missing: Int32Array;
  /** What is left of each operator's cost. */
  private readonly left: Float64Array;
  private kept: Cut[] = [];
  private readonly leftByKept: Float64Array;
  /** The cost of each fact, where a move costs as much as the dearest fact that it needs. */
  private readonly costs: Float64Array;
  /** That fact for each move, or -1 while the move is out of reach. */
  private readonly dearest: Int32Array;
  private readonly zones: Uint8Array;
  private readonly stack: Int32Array;
  private readonly inCut: Uint8Array;
  private readonly heap: Heap;
  private readonly budget: Budget;

  constructor(task: Task, budget: Budget) {
    this.relaxed = relax(task);
    const { factCount, needs, gives } = this.relaxed;
    this.operators = task.operators;
    this.users = invert(needs, factCount);
    this.givers = invert(gives, factCount);
    this.sizes = lengthsOf(needs);
    this.missing = this.sizes.slice();
    this.dearest = this.sizes.slice();
    this.left = new Float64Array(task.operators.costs.length + 1);
    this.leftByKept = this.left.slice();
    this.inCut = new Uint8Array(this.left.length);
    this.costs = new Float64Array(factCount);
    this.zones = new Uint8Array(factCount);
    this.stack = new Int32Array(factCount);
    this.heap = new Heap(budget);
    this.budget = budget;
  }

  /** The estimate for the state with the first `count` of `facts`, whose cuts are kept. It is infinite for a dead end. */
  *estimate(facts: Int32Array, count: number): Work<number> {
    this.left.set(this.operators.costs);
    this.kept = [];
    const total = yield* this.cut(facts, count, this.kept);
    this.leftByKept.set(this.left);
    return total;
  }

  /**
   * The same for a successor of the state that was last estimated. Each kept cut without the operator that led here
   * is still needed, so few are left to find (Pommerening and Helmert, 2013).
   */
  *estimateAfter(operator: number, facts: Int32Array, count: number): Work<number> {
    const { left } = this;
    left.set(this.leftByKept);
    let total = 0;
    for (const { operators, cost } of this.kept) {
      if (!operators.includes(operator)) total += cost;
      else for (const one of operators) left[one]! += cost;
    }
    return total + (yield* this.cut(facts, count));
  }

  private *cut(facts: Int32Array, count: number, keep?: Cut[]): Work<number> {
    const { goal, always } = this.relaxed;
    facts[count] = always;
    this.explore(facts, count + 1);
    if (this.costs[goal] === UNREACHED) return UNREACHED;
    let total = 0;
    for (let cuts = 1; this.costs[goal]! > 0; cuts++) {
      this.markNearGoal();
      const operators = this.findCut(facts, count + 1);
      const cost = this.charge(operators);
      keep?.push({ operators, cost });
      total += cost;
      if (cuts % 8 === 0 && this.budget.isDue()) yield;
    }
    return total;
  }

  private explore(facts: Int32Array, count: number): void {
    const { costs, missing, dearest, heap } = this;
    const { starts, items } = this.users;
    missing.set(this.sizes);
    dearest.fill(-1);
    costs.fill(UNREACHED);
    for (let at = 0; at < count; at++) {
      costs[facts[at]!] = 0;
      heap.push(facts[at]!, 0);
    }
    while (heap.size > 0) {
      const fact = heap.pop();
      if (costs[fact]! < heap.key) continue;
      for (let at = starts[fact]!, end = starts[fact + 1]!; at < end; at++) {
        if (--missing[items[at]!]! !== 0) continue;
        dearest[items[at]!] = fact;
        this.offer(items[at]!);
      }
    }
  }

  /** Lowers the cost of what a move gives. */
  private offer(move: number): void {
    const { costs } = this;
    const { starts, items } = this.relaxed.gives;
    const cost = costs[this.dearest[move]!]! + this.left[this.relaxed.owners[move]!]!;
    for (let at = starts[move]!, end = starts[move + 1]!; at < end; at++) {
      if (costs[items[at]!]! <= cost) continue;
      costs[items[at]!] = cost;
      this.heap.push(items[at]!, cost);
    }
  }

  /** Marks the facts from which the goal is free. */
  private markNearGoal(): void {
    const { zones, stack, dearest, left } = this;
    const { goal, owners } = this.relaxed;
    const { starts, items } = this.givers;
    zones.fill(0);
    zones[goal] = NEAR_GOAL;
    stack[0] = goal;
    for (let size = 1; size > 0; ) {
      const fact = stack[--size]!;
      for (let at = starts[fact]!, end = starts[fact + 1]!; at < end; at++) {
        const source = dearest[items[at]!]!;
        if (source < 0 || left[owners[items[at]!]!]! > 0 || zones[source] === NEAR_GOAL) continue;
        zones[source] = NEAR_GOAL;
        stack[size++] = source;
      }
    }
  }

  /** The operators that lead from the state's side to the goal's. */
  private findCut(facts: Int32Array, count: number): number[] {
    const { zones, stack, dearest, inCut } = this;
    const { users } = this;
    const { gives, owners } = this.relaxed;
    const cut: number[] = [];
    for (let at = 0; at < count; at++) {
      zones[facts[at]!] = NEAR_START;
      stack[at] = facts[at]!;
    }
    for (let size = count; size > 0; ) {
      const fact = stack[--size]!;
      for (let at = users.starts[fact]!, end = users.starts[fact + 1]!; at < end; at++) {
        const move = users.items[at]!;
        if (dearest[move] !== fact) continue;
        for (let n = gives.starts[move]!, last = gives.starts[move + 1]!; n < last; n++) {
          const given = gives.items[n]!;
          if (zones[given] === 0) {
            zones[given] = NEAR_START;
            stack[size++] = given;
          } else if (zones[given] === NEAR_GOAL && !inCut[owners[move]!]) {
            inCut[owners[move]!] = 1;
            cut.push(owners[move]!);
          }
        }
      }
    }
    return cut;
  }

  /** Takes the cheapest operator's cost off the whole cut, passes the savings on, and gives that cost. */
  private charge(cut: number[]): number {
    const { left, costs, dearest, heap } = this;
    const { firstEffect } = this.operators;
    const { starts, items } = this.users;
    let least = UNREACHED;
    for (const operator of cut) least = Math.min(least, left[operator]!);
    for (const operator of cut) {
      left[operator]! -= least;
      this.inCut[operator] = 0;
      for (let move = firstEffect[operator]!; move < firstEffect[operator + 1]!; move++)
        if (dearest[move]! >= 0) this.review(move);
    }
    while (heap.size > 0) {
      const fact = heap.pop();
      if (costs[fact]! < heap.key) continue;
      for (let at = starts[fact]!, end = starts[fact + 1]!; at < end; at++)
        if (dearest[items[at]!] === fact) this.review(items[at]!);
    }
    return least;
  }

  private review(move: number): void {
    const { costs, dearest } = this;
    const { starts, items } = this.relaxed.needs;
    for (let at = starts[move]!, end = starts[move + 1]!; at < end; at++) {
      if (costs[items[at]!]! > costs[dearest[move]!]!) dearest[move] = items[at]!;
    }
    this.offer(move);
  }
}
