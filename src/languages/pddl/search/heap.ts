import type { Budget } from "../budget.js";

/** A binary heap of integers, the least key first, and among equal keys the least tie-breaker. */
export class Heap {
  size = 0;
  /** The key of the item that was last popped. */
  key = 0;
  /** Key, tie-breaker and item, side by side. */
  private cells: Float64Array = new Float64Array(3 * 256);
  private readonly budget: Budget;

  constructor(budget: Budget) {
    this.budget = budget;
  }

  push(item: number, key: number, tie = 0): void {
    if (3 * this.size === this.cells.length) this.cells = this.budget.grown(this.cells, 0);
    this.rise(this.size++, item, key, tie);
  }

  peek(): number {
    return this.cells[2]! | 0;
  }

  pop(): number {
    const { cells } = this;
    const item = cells[2]! | 0;
    const last = --this.size;
    this.key = cells[0]!;
    // The last item belongs near the bottom, so the hole goes all the way down first.
    let hole = 0;
    for (let child = 1; child < last; child = 2 * hole + 1) {
      const left = cells[3 * child]!;
      const right = child + 1 < last ? cells[3 * child + 3]! : Number.POSITIVE_INFINITY;
      if (right < left || (right === left && child + 1 < last && cells[3 * child + 4]! < cells[3 * child + 1]!))
        child++;
      for (let at = 0; at < 3; at++) cells[3 * hole + at] = cells[3 * child + at]!;
      hole = child;
    }
    this.rise(hole, cells[3 * last + 2]! | 0, cells[3 * last]!, cells[3 * last + 1]!);
    return item;
  }

  /** Puts an item into the hole at `from`, or as far above it as it belongs. */
  private rise(from: number, item: number, key: number, tie: number): void {
    const { cells } = this;
    let hole = from;
    while (hole > 0) {
      const parent = (hole - 1) >> 1;
      const above = cells[3 * parent]!;
      if (above < key || (above === key && cells[3 * parent + 1]! <= tie)) break;
      for (let at = 0; at < 3; at++) cells[3 * hole + at] = cells[3 * parent + at]!;
      hole = parent;
    }
    cells[3 * hole] = key;
    cells[3 * hole + 1] = tie;
    cells[3 * hole + 2] = item;
  }
}
