// Finds operators and states that are in no plan, by the h² analysis of Alcázar and Torralba (2015): which pairs of facts
// can be true together on a way from the start, and which on a way to the goal. Derived facts are left out, and a
// conditional effect may or may not happen, so whatever is doubtful is kept.
import type { Budget, Effort } from "../budget.js";
import { type Lists, ListsBuilder } from "../lists.js";
import type { Task } from "../task.js";
import { Pairs } from "./pairs.js";
import { holds } from "./space.js";

/** The operators as seen in one direction: what surely holds before and after, may become true, and stops being carried over. */
type Direction = { before: Lists; after: Lists; gives: Lists; takes: Lists };

/** Operators that are looked at between two reports of effort. */
const BATCH = 256;
/** The work grows with the square of the facts, and beyond this many it would not end in time to help. */
const MAX_FACTS = 10_000;

/** A 1 for each operator that no plan can use, and the pairs of facts that the states of a plan can have. */
export type Useless = { operators: Uint8Array; viable: Pairs };

/** Gives `undefined` for a task that is too large. */
export function* findUseless(task: Task, budget: Budget): Effort<Useless | undefined> {
  const count = task.basicCount;
  // It takes three tables of bits.
  if (count > MAX_FACTS || !budget.canSpare((3 * count * count) / 8)) return undefined;
  const { forward, backward } = directionsOf(task);
  const useless = new Uint8Array(task.operators.costs.length);
  const anything = new Pairs(count, budget);
  anything.fill();
  const fromStart = new Pairs(count, budget);
  const set = new Int32Array(fromStart.width);
  for (const fact of task.init) set[fact >> 5]! |= 1 << fact;
  yield* spread(fromStart, set, anything, forward, useless);
  const goal = task.goal.filter((fact) => fact < count);
  fromStart.companions({ starts: Int32Array.of(0, goal.length), items: goal }, 0, set);
  const viable = new Pairs(count, budget);
  yield* spread(viable, set, fromStart, backward, useless);
  return { operators: useless, viable };
}

/** Fills `pairs` with all of `limit` that the operators lead to from `seeds`, and marks the operators that never apply. */
function* spread(pairs: Pairs, seeds: Int32Array, limit: Pairs, direction: Direction, useless: Uint8Array) {
  const { before, after, gives, takes } = direction;
  const { width } = pairs;
  const applied = new Uint8Array(useless.length);
  const triedAt = new Int32Array(useless.length).fill(-1);
  const kept = new Int32Array(width);
  const possible = new Int32Array(width);

  /** Gives its effort. */
  function apply(operator: number): number {
    if (useless[operator] || !pairs.grewSince(triedAt[operator]!, before, operator)) return 2;
    triedAt[operator] = pairs.size;
    pairs.companions(before, operator, kept);
    if (!holds(kept, before, operator)) return 8 + width;
    applied[operator] = 1;
    const first = gives.starts[operator]!;
    const end = gives.starts[operator + 1]!;
    for (let at = takes.starts[operator]!; at < takes.starts[operator + 1]!; at++)
      kept[takes.items[at]! >> 5]! &= ~(1 << takes.items[at]!);
    for (let at = first; at < end; at++) kept[gives.items[at]! >> 5]! |= 1 << gives.items[at]!;
    limit.companions(after, operator, possible);
    for (let word = 0; word < width; word++) kept[word]! &= possible[word]!;
    for (let at = first; at < end; at++) pairs.add(gives.items[at]!, kept, limit);
    return 20 + 3 * width + pairs.size - triedAt[operator]!;
  }

  function applyBatch(first: number): number {
    let effort = 0;
    for (let operator = first; operator < first + BATCH && operator < useless.length; operator++)
      effort += apply(operator);
    return effort;
  }

  for (let fact = 0; fact < 32 * width; fact++) {
    const size = pairs.size;
    pairs.add(fact, seeds, limit);
    yield pairs.size - size;
  }
  for (let size = -1; size < pairs.size; ) {
    size = pairs.size;
    for (let first = 0; first < useless.length; first += BATCH) yield applyBatch(first);
  }
  useless.set(applied.map((was) => 1 - was));
}

function directionsOf({ basicCount, operators, effects }: Task): { forward: Direction; backward: Direction } {
  const before = new ListsBuilder();
  const after = new ListsBuilder();
  const sureDeletes = new ListsBuilder();
  const deletedBy = new Int32Array(basicCount).fill(-1);

  function addOperator(operator: number): void {
    const { conditions, adds, deletes } = effects;
    for (let effect = operators.firstEffect[operator]!; effect < operators.firstEffect[operator + 1]!; effect++) {
      const isSure = conditions.starts[effect] === conditions.starts[effect + 1];
      for (let at = adds.starts[effect]!; isSure && at < adds.starts[effect + 1]!; at++)
        after.items.push(adds.items[at]!);
      for (let at = deletes.starts[effect]!; at < deletes.starts[effect + 1]!; at++) {
        deletedBy[deletes.items[at]!] = operator;
        if (isSure) sureDeletes.items.push(deletes.items[at]!);
      }
    }
    for (let at = operators.needs.starts[operator]!; at < operators.needs.starts[operator + 1]!; at++) {
      const fact = operators.needs.items[at]!;
      if (fact >= basicCount) continue;
      before.items.push(fact);
      if (deletedBy[fact] !== operator) after.items.push(fact);
    }
    before.close();
    after.close();
    sureDeletes.close();
  }

  for (let operator = 0; operator < operators.costs.length; operator++) addOperator(operator);
  // An operator's effects lie side by side, so their lists join into one.
  const byOperator = ({ starts, items }: Lists) => ({ starts: operators.firstEffect.map((at) => starts[at]!), items });
  const nothing = { starts: new Int32Array(operators.firstEffect.length), items: new Int32Array(0) };
  const [needed, left] = [before.build(), after.build()];
  return {
    forward: { before: needed, after: left, gives: byOperator(effects.adds), takes: sureDeletes.build() },
    backward: { before: left, after: needed, gives: byOperator(effects.deletes), takes: nothing },
  };
}
