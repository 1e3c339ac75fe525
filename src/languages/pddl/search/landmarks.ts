// Landmarks are facts that every plan needs at some point. Counting those that are still to come shows progress where
// the length of a relaxed plan does not. They are found by Zhu and Givan's labels: a fact's label holds what every way
// to it needs, when nothing is ever deleted.
import type { Budget, Effort } from "../budget.js";
import { invert } from "../lists.js";
import type { FF } from "./ff.js";
import type { Space, State } from "./space.js";

/** The landmarks that are no goals and do not hold at the start. */
export function* findLandmarks(space: Space, heuristic: FF, budget: Budget): Effort<State> {
  const { factCount, always, goal, needs, gives, owners } = heuristic.relaxed;
  space.open(space.initial());
  const queue = [...space.facts.subarray(0, space.factCount), always];
  if (heuristic.estimate(space.facts, space.factCount) < 0) return space.blank();
  // Any one relaxed plan needs every landmark, so labels need a bit only for the facts of that plan.
  const goals = new Set(space.task.goal);
  const candidates = heuristic.unmetSubgoals().filter((fact) => !goals.has(fact));
  const words = (candidates.length + 31) >> 5;
  if (words === 0 || !budget.canSpare(4 * factCount * words)) return space.blank();
  budget.take(4 * factCount * words);
  const users = invert(needs, factCount);
  const bitOf = new Int32Array(factCount).fill(-1);
  for (const [bit, fact] of candidates.entries()) bitOf[fact] = bit;
  const labels = new Int32Array(factCount * words);
  const label = new Int32Array(words);
  const reached = new Uint8Array(factCount);
  for (const fact of queue) reached[fact] = 1;
  const queued = reached.slice();

  /** Fills `label` with all that a move depends on. Gives false if something that it needs is not reached yet. */
  function gather(move: number): boolean {
    const first = needs.starts[move]!;
    const end = needs.starts[move + 1]!;
    for (let at = first; at < end; at++) if (!reached[needs.items[at]!]) return false;
    for (let word = 0; word < words; word++) label[word] = 0;
    for (let at = first; at < end; at++) {
      const fact = needs.items[at]!;
      for (let word = 0; word < words; word++) label[word]! |= labels[fact * words + word]!;
      if (bitOf[fact]! >= 0) label[bitOf[fact]! >> 5]! |= 1 << bitOf[fact]!;
    }
    return true;
  }

  /** Keeps of a fact's label what `label` has too, and queues the fact if that changed it. */
  function narrow(fact: number): void {
    let changed = !reached[fact];
    for (let word = 0, at = fact * words; word < words; word++, at++) {
      const common = reached[fact] ? labels[at]! & label[word]! : label[word]!;
      if (common !== labels[at]) changed = true;
      labels[at] = common;
    }
    reached[fact] = 1;
    if (!changed || queued[fact]) return;
    queued[fact] = 1;
    queue.push(fact);
  }

  /** Gives its effort. */
  function passOn(fact: number): number {
    queued[fact] = 0;
    for (let at = users.starts[fact]!; at < users.starts[fact + 1]!; at++) {
      const move = users.items[at]!;
      if (!space.useless[owners[move]!] && gather(move))
        for (let n = gives.starts[move]!; n < gives.starts[move + 1]!; n++) narrow(gives.items[n]!);
    }
    return (users.starts[fact + 1]! - users.starts[fact]!) * (8 + 2 * words);
  }

  for (const fact of queue) yield passOn(fact);
  return space.stateOf(candidates.filter((_, bit) => labels[goal * words + (bit >> 5)]! & (1 << bit)));
}
