// The FF heuristic: the length of a plan for the relaxed task, built from each fact's cheapest supporter.
import type { Task } from "../task.js";
import { type Bundles, bundleMoves } from "./bundles.js";
import { type Explorer, explorer, UNREACHED } from "./explore.js";
import { type Relaxation, relax } from "./relax.js";

export class FF {
  /** The operators that the last relaxed plan can start with hold `round`. */
  readonly preferred: Int32Array;
  round = 0;
  /** Roughly how many numbers the last estimate touched. */
  effort = 0;
  readonly relaxed: Relaxation;
  private readonly bundles: Bundles;
  private readonly explore: Explorer["explore"];
  private readonly costs: Int32Array;
  /** The cheapest move that gives each fact, or -1 if the state has it. */
  readonly supporters: Int32Array;
  private readonly counted: Int32Array;
  private readonly explained: Int32Array;
  /** The facts that the last relaxed plan needs. */
  private readonly subgoals: Int32Array;
  private subgoalCount = 0;

  constructor(task: Task) {
    const relaxed = relax(task);
    const { factCount } = relaxed;
    const free = task.operators.costs.length;
    this.relaxed = relaxed;
    this.bundles = bundleMoves(relaxed, task.operators.firstEffect[free]!);
    const { costs, supporters, explore } = explorer(relaxed, this.bundles);
    this.costs = costs;
    this.supporters = supporters;
    this.explore = explore;
    this.preferred = new Int32Array(free + 1);
    this.counted = new Int32Array(free + 1);
    this.explained = new Int32Array(factCount);
    this.subgoals = new Int32Array(factCount);
  }

  /** From now on relaxed plans do without the operators that have a 1. */
  exclude(operators: Uint8Array): void {
    const { gives, givers } = this.bundles;
    const { owners, always } = this.relaxed;
    for (let at = 0; at < givers.length; at++) if (operators[owners[givers[at]!]!]) gives.items[at] = always;
  }

  /** The estimate for the state with the first `count` of `facts`, or -1 for a dead end. */
  estimate(facts: Int32Array, count: number): number {
    this.round++;
    facts[count] = this.relaxed.always;
    this.effort = this.explore(facts, count + 1);
    return this.costs[this.relaxed.goal] === UNREACHED ? -1 : this.extractPlan();
  }

  /** The facts that the last relaxed plan uses an operator for, the nearest first. */
  aims(): number[] {
    const { supporters, costs, relaxed } = this;
    const free = this.counted.length - 1;
    return Array.from(this.subgoals.subarray(0, this.subgoalCount))
      .filter((fact) => supporters[fact]! >= 0 && relaxed.owners[supporters[fact]!] !== free)
      .sort((a, b) => costs[a]! - costs[b]!);
  }

  /** Sets the bit of each basic fact that the last relaxed plan has to bring about. */
  markSubgoals(bits: Int32Array, basicCount: number): void {
    for (let at = 0; at < this.subgoalCount; at++) {
      const fact = this.subgoals[at]!;
      if (fact < basicCount && this.supporters[fact]! >= 0) bits[fact >> 5]! |= 1 << fact;
    }
  }

  /** The facts of the task that the last relaxed plan has to bring about. */
  unmetSubgoals(): number[] {
    return Array.from(this.subgoals.subarray(1, this.subgoalCount)).filter((fact) => this.supporters[fact]! >= 0);
  }

  private extractPlan(): number {
    const { supporters, explained, counted, preferred, costs, subgoals, round } = this;
    const { goal, needs, owners } = this.relaxed;
    counted[counted.length - 1] = round;
    subgoals[0] = goal;
    let length = 0;
    let size = 1;
    for (let next = 0; next < size; next++) {
      const move = supporters[subgoals[next]!]!;
      if (move < 0) continue;
      const operator = owners[move]!;
      if (counted[operator] !== round) length++;
      counted[operator] = round;
      if (costs[subgoals[next]!] === 1) preferred[operator] = round;
      for (let at = needs.starts[move]!; at < needs.starts[move + 1]!; at++) {
        const fact = needs.items[at]!;
        if (explained[fact] !== round) subgoals[size++] = fact;
        explained[fact] = round;
      }
    }
    this.subgoalCount = size;
    return length;
  }
}
