// The FF heuristic: the length of a plan for the relaxed task, built from each fact's cheapest supporter.
import type { Task } from "../task.js";
import { type Bundles, bundleMoves } from "./bundles.js";
import { type Relaxation, relax } from "./relax.js";

/** Sums can grow exponentially, so they stop here. That costs guidance, never a plan. */
const MAX_COST = 0x3fff;
const UNREACHED = MAX_COST + 1;

export class FF {
  /** The operators that the last relaxed plan can start with hold `round`. */
  readonly preferred: Int32Array;
  round = 0;
  /** Roughly how many numbers the last estimate touched. */
  effort = 0;
  readonly relaxed: Relaxation;
  private readonly bundles: Bundles;
  /** For each bundle: how many facts it still lacks, in the lowest `shift` bits, and above them its cost so far. */
  private readonly progress: Int32Array;
  private readonly noProgress: Int32Array;
  private readonly shift: number;
  private readonly costs: Int32Array;
  /** The cheapest move that gives each fact, or -1 if the state has it. */
  readonly supporters: Int32Array;
  /** Facts that wait their turn, chained in a bucket for each cost. Entry 0 ends a chain. */
  private readonly buckets = new Int32Array(UNREACHED);
  private readonly entries: Int32Array;
  private readonly counted: Int32Array;
  private readonly explained: Int32Array;
  /** The facts that the last relaxed plan needs. */
  private readonly subgoals: Int32Array;
  private subgoalCount = 0;

  constructor(task: Task) {
    const relaxed = relax(task);
    const { factCount, gives } = relaxed;
    const free = task.operators.costs.length;
    this.relaxed = relaxed;
    this.bundles = bundleMoves(relaxed, task.operators.firstEffect[free]!);
    const { sizes, firstFree } = this.bundles;
    let sizeBits = 0;
    for (let bundle = 0; bundle < sizes.length; bundle++) sizeBits |= sizes[bundle]!;
    this.shift = 32 - Math.clz32(sizeBits);
    for (let bundle = 0; bundle < firstFree; bundle++) sizes[bundle]! += 1 << this.shift;
    this.noProgress = sizes;
    this.progress = this.noProgress.slice();
    this.costs = new Int32Array(factCount);
    this.supporters = new Int32Array(factCount);
    this.entries = new Int32Array(2 * (factCount + gives.items.length + 1));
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
    const highest = this.explore(facts, count + 1);
    this.buckets.fill(0, 0, highest + 1);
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

  /** Dijkstra's algorithm, where a move costs the sum of what it needs. Gives the highest bucket that it used. */
  private explore(facts: Int32Array, count: number): number {
    const { progress, shift, costs, supporters, buckets, entries } = this;
    const { goal } = this.relaxed;
    const { users, gives, givers } = this.bundles;
    const { starts: firstUser, items: userItems } = users;
    const { starts: firstGiven, items: givenItems } = gives;
    progress.set(this.noProgress);
    costs.fill(UNREACHED);
    const lacking = (1 << shift) - 1;
    let used = 0;
    let highest = 0;
    let effort = progress.length >> 3;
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
      effort += 8 + firstUser[fact + 1]! - firstUser[fact]!;
      const gain = (cost << shift) - 1;
      for (let at = firstUser[fact]!, end = firstUser[fact + 1]!; at < end; at++) {
        const bundle = userItems[at]!;
        const packed = (progress[bundle]! + gain) | 0;
        progress[bundle] = packed;
        if ((packed & lacking) !== 0) continue;
        let sum = packed >> shift;
        if (sum < cost || sum > MAX_COST) sum = MAX_COST;
        effort += firstGiven[bundle + 1]! - firstGiven[bundle]!;
        for (let n = firstGiven[bundle]!, last = firstGiven[bundle + 1]!; n < last; n++) {
          const given = givenItems[n]!;
          if (costs[given]! <= sum) continue;
          costs[given] = sum;
          supporters[given] = givers[n]!;
          used += 2;
          entries[used] = given;
          entries[used + 1] = buckets[sum]!;
          buckets[sum] = used;
          if (sum > highest) highest = sum;
        }
      }
    }
    this.effort = effort;
    return highest;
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
