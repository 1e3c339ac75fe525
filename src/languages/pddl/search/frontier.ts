// The steps that wait in a greedy search. Several queues order them differently and take turns, so that no one
// ordering can lead the search astray for long.
import type { Budget } from "../budget.js";
import { Heap } from "./heap.js";

/** Extra turns for the queues of preferred steps after progress. A large boost starves the rest on a plateau. */
const BOOST = 20;

/** A queue holds runs of steps, a run for each state. Among equal keys the oldest run comes first. */
type Queue = { runs: Heap; turns: number; preferredOnly: boolean };

export class Frontier {
  /** The step that was last popped. */
  parent = 0;
  operator = 0;
  /** For each state its operators, and for each of its runs: its node, the next operator's place, and the end. */
  private cells: Int32Array = new Int32Array(4096);
  private used = 0;
  private readonly queues: Queue[];
  private readonly budget: Budget;

  /** It has a queue for each entry of `preferredOnly`. */
  constructor(preferredOnly: boolean[], budget: Budget) {
    this.budget = budget;
    this.queues = preferredOnly.map((preferredOnly) => ({ runs: new Heap(budget), turns: 0, preferredOnly }));
  }

  boost(): void {
    for (const queue of this.queues) if (queue.preferredOnly) queue.turns -= BOOST;
  }

  /** Queues the first `count` operators of a state, of which the first `preferred` are preferred, with a key for each queue. */
  push(node: number, operators: Int32Array, count: number, preferred: number, keys: Float64Array): void {
    const { queues, used: first } = this;
    const room = first + count + 3 * queues.length;
    if (room > this.cells.length) this.cells = this.budget.grown(this.cells, room);
    const { cells } = this;
    for (let at = 0; at < count; at++) cells[first + at] = operators[at]!;
    for (let at = 0, run = first + count; at < queues.length; at++, run += 3) {
      const { runs, preferredOnly } = queues[at]!;
      const length = preferredOnly ? preferred : count;
      cells[run] = node;
      cells[run + 1] = first;
      cells[run + 2] = first + length;
      if (length > 0) runs.push(run, keys[at]!, node);
    }
    this.used = room;
  }

  /** Takes a step from the queue that has had the fewest turns. Gives false when none is left. */
  pop(): boolean {
    const { cells, queues } = this;
    let chosen: Queue | undefined;
    for (let at = 0; at < queues.length; at++) {
      const queue = queues[at]!;
      if (queue.runs.size > 0 && (!chosen || queue.turns < chosen.turns)) chosen = queue;
    }
    if (!chosen) return false;
    chosen.turns++;
    const run = chosen.runs.peek();
    this.parent = cells[run]!;
    this.operator = cells[cells[run + 1]!++]!;
    if (cells[run + 1] === cells[run + 2]) chosen.runs.pop();
    return true;
  }
}
