// The cost of each fact in the relaxed task, by Dijkstra's algorithm, where a move costs the sum of what it needs.
import type { Bundles } from "./bundles.js";
import type { Relaxation } from "./relax.js";

/** Sums can grow exponentially, so they stop here. That costs guidance, never a plan. */
const MAX_COST = 0x3fff;
export const UNREACHED = MAX_COST + 1;

export type Explorer = {
  costs: Int32Array;
  /** The cheapest move that gives each fact, or -1 if the state has it. */
  supporters: Int32Array;
  /** Fills both, as far as the goal, for the state with the first `count` of `facts`. Gives roughly how many numbers it touched. */
  explore(facts: Int32Array, count: number): number;
};

/** This is the planner's innermost loop. V8 treats the arrays of a closure as constants, and those of a class not. */
export function explorer({ factCount, goal }: Relaxation, bundles: Bundles): Explorer {
  const { sizes, firstFree, givers } = bundles;
  const { starts: firstUser, items: users } = bundles.users;
  const { starts: firstGiven, items: givenFacts } = bundles.gives;
  const shift = 32 - Math.clz32(bundles.largest);
  const lacking = (1 << shift) - 1;
  /** For each bundle: how many facts it still lacks, in the lowest `shift` bits, and above them the sum of their costs. */
  const progress = sizes.slice();
  const costs = new Int32Array(factCount);
  const supporters = new Int32Array(factCount);
  /** Facts that wait their turn, chained in a bucket for each cost. Entry 0 ends a chain. */
  const buckets = new Int32Array(UNREACHED);
  const entries = new Int32Array(2 * (factCount + givenFacts.length + 1));
  let used = 0;
  let highest = 0;

  function explore(facts: Int32Array, count: number): number {
    progress.set(sizes);
    costs.fill(UNREACHED);
    buckets.fill(0, 0, highest + 1);
    for (let at = 0; at < count; at++) {
      const fact = facts[at]!;
      costs[fact] = 0;
      supporters[fact] = -1;
      entries[2 * at + 2] = fact;
      entries[2 * at + 3] = 2 * at;
    }
    used = 2 * count;
    highest = 0;
    buckets[0] = used;
    let effort = progress.length >> 3;
    for (let cost = 0; cost <= highest && costs[goal] === UNREACHED; ) {
      const entry = buckets[cost]!;
      if (entry === 0) {
        cost++;
        continue;
      }
      buckets[cost] = entries[entry + 1]!;
      const fact = entries[entry]!;
      if (costs[fact] === cost) effort += passOn(fact, cost);
    }
    return effort;
  }

  /** Tells the bundles that need a fact its final cost, and queues what those that are now ready give. Gives its effort. */
  function passOn(fact: number, cost: number): number {
    const gain = (cost << shift) - 1;
    const first = firstUser[fact]!;
    const end = firstUser[fact + 1]!;
    let effort = 8 + end - first;
    for (let at = first; at < end; at++) {
      const bundle = users[at]!;
      const packed = (progress[bundle]! + gain) | 0;
      progress[bundle] = packed;
      if ((packed & lacking) !== 0) continue;
      let sum = (packed >> shift) + (bundle < firstFree ? 1 : 0);
      if (sum < cost || sum > MAX_COST) sum = MAX_COST;
      let n = firstGiven[bundle]!;
      const last = firstGiven[bundle + 1]!;
      for (effort += last - n; n < last; n++) {
        const given = givenFacts[n]!;
        if (costs[given]! <= sum) continue;
        const entry = used + 2;
        used = entry;
        costs[given] = sum;
        supporters[given] = givers[n]!;
        entries[entry] = given;
        entries[entry + 1] = buckets[sum]!;
        buckets[sum] = entry;
        if (sum > highest) highest = sum;
      }
    }
    return effort;
  }

  return { costs, supporters, explore };
}
