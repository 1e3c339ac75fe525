// The FF heuristic: the length of a plan for the relaxed task, built from each fact's cheapest supporter.
import { lengthsOf, type Task } from "../task.js";
import { type Relaxation, relax } from "./relax.js";

/** Sums can grow exponentially, so they stop here. That costs guidance, never a plan. */
const MOST_COST = 0x3fff;
const UNREACHED = MOST_COST + 1;

export class FF {
  /** The operators that the last relaxed plan can start with hold `round`. */
  readonly preferred: Int32Array;
  round = 0;
  private readonly relaxed: Relaxation;
  /** For each move, side by side: how many facts it still lacks, and its cost so far. */
  private readonly progress: Int32Array;
  private readonly noProgress: Int32Array;
  private readonly costs: Int32Array;
  private readonly supporters: Int32Array;
  /** Facts that wait their turn, chained in a bucket for each cost. Entry 0 ends a chain. */
  private readonly buckets = new Int32Array(UNREACHED);
  private readonly entries: Int32Array;
  private readonly counted: Int32Array;
  private readonly explained: Int32Array;
  private readonly stack: Int32Array;

  constructor(task: Task) {
    const relaxed = relax(task);
    const { factCount, owners, needs, gives } = relaxed;
    const free = task.operators.costs.length;
    const sizes = lengthsOf(needs);
    this.relaxed = relaxed;
    this.noProgress = new Int32Array(owners.length * 2);
    for (let move = 0; move < owners.length; move++) {
      this.noProgress[2 * move] = sizes[move]!;
      this.noProgress[2 * move + 1] = owners[move] === free ? 0 : 1;
    }
    this.progress = this.noProgress.slice();
    this.costs = new Int32Array(factCount);
    this.supporters = new Int32Array(factCount);
    this.entries = new Int32Array(2 * (factCount + gives.items.length + 1));
    this.preferred = new Int32Array(free + 1);
    this.counted = new Int32Array(free + 1);
    this.explained = new Int32Array(factCount);
    this.stack = new Int32Array(factCount);
  }

  /** The estimate for the state with the first `count` of `facts`, or -1 for a dead end. */
  estimate(facts: Int32Array, count: number): number {
    this.round++;
    facts[count] = this.relaxed.always;
    const highest = this.explore(facts, count + 1);
    this.buckets.fill(0, 0, highest + 1);
    return this.costs[this.relaxed.goal] === UNREACHED ? -1 : this.extractPlan();
  }

  /** Dijkstra's algorithm, where a move costs the sum of what it needs. Gives the highest bucket that it used. */
  private explore(facts: Int32Array, count: number): number {
    const { progress, costs, supporters, buckets, entries } = this;
    const { goal, users, gives } = this.relaxed;
    const { starts: firstUser, items: userItems } = users;
    const { starts: firstGiven, items: givenItems } = gives;
    progress.set(this.noProgress);
    costs.fill(UNREACHED);
    let used = 0;
    let highest = 0;
    for (let at = 0; at < count; at++) {
      costs[facts[at]!] = 0;
      supporters[facts[at]!] = -1;
      entries[used + 2] = facts[at]!;
      entries[used + 3] = used;
      used += 2;
    }
    buckets[0] = used;
    for (let cost = 0; cost <= highest && costs[goal] === UNREACHED; ) {
      const entry = buckets[cost]!;
      if (entry === 0) {
        cost++;
        continue;
      }
      buckets[cost] = entries[entry + 1]!;
      const fact = entries[entry]!;
      if (costs[fact]! < cost) continue;
      for (let at = firstUser[fact]!, end = firstUser[fact + 1]!; at < end; at++) {
        const move = userItems[at]!;
        const sum = Math.min(progress[2 * move + 1]! + cost, MOST_COST);
        progress[2 * move + 1] = sum;
        if (--progress[2 * move]! !== 0) continue;
        for (let n = firstGiven[move]!, last = firstGiven[move + 1]!; n < last; n++) {
          const given = givenItems[n]!;
          if (costs[given]! <= sum) continue;
          costs[given] = sum;
          supporters[given] = move;
          used += 2;
          entries[used] = given;
          entries[used + 1] = buckets[sum]!;
          buckets[sum] = used;
          if (sum > highest) highest = sum;
        }
      }
    }
    return highest;
  }

  private extractPlan(): number {
    const { supporters, explained, counted, preferred, progress, stack, round } = this;
    const { goal, needs, owners } = this.relaxed;
    counted[counted.length - 1] = round;
    stack[0] = goal;
    let length = 0;
    for (let size = 1; size > 0; ) {
      const move = supporters[stack[--size]!]!;
      if (move < 0) continue;
      const operator = owners[move]!;
      if (counted[operator] !== round) length++;
      counted[operator] = round;
      if (progress[2 * move + 1] === 1) preferred[operator] = round;
      for (let at = needs.starts[move]!; at < needs.starts[move + 1]!; at++) {
        const fact = needs.items[at]!;
        if (explained[fact] !== round) stack[size++] = fact;
        explained[fact] = round;
      }
    }
    return length;
  }
}
