import type { Budget } from "../budget.js";
import type { State } from "./space.js";

/** For each node of a search, the facts that are wanted at some point and have not been true on the way to it. */
export class Agendas {
  /** The agenda of the node that was last stored. */
  readonly current: State;
  private cells: Int32Array = new Int32Array(1024);
  private readonly budget: Budget;

  constructor(first: State, budget: Budget) {
    this.current = first;
    this.budget = budget;
  }

  /** Makes `current` the agenda of `parent`, less the facts of its child's state. */
  inherit(parent: number, state: State): void {
    const { current, cells } = this;
    for (let word = 0; word < current.length; word++)
      current[word] = cells[parent * current.length + word]! & ~state[word]!;
  }

  store(node: number): void {
    const { current } = this;
    const end = (node + 1) * current.length;
    if (end > this.cells.length) this.cells = this.budget.grown(this.cells, end);
    for (let word = 0; word < current.length; word++) this.cells[node * current.length + word] = current[word]!;
  }
}

/** How many facts of `wanted` and `alsoWanted` a state lacks. */
export function countMissing(state: State, wanted: State, alsoWanted: State): number {
  let count = 0;
  for (let word = 0; word < state.length; word++) {
    let bits = (wanted[word]! | alsoWanted[word]!) & ~state[word]!;
    if (bits === 0) continue;
    bits = (bits - ((bits >>> 1) & 0x55555555)) | 0;
    bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
    count += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return count;
}
