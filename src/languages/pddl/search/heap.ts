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
    let hole = this.size++;
    for (; hole > 0 && !this.precedes((hole - 1) >> 1, key, tie); hole = (hole - 1) >> 1)
      this.move((hole - 1) >> 1, hole);
    this.cells[3 * hole] = key;
    this.cells[3 * hole + 1] = tie;
    this.cells[3 * hole + 2] = item;
  }

  peek(): number {
    return this.cells[2]! | 0;
  }

  pop(): number {
    const { cells } = this;
    const item = this.peek();
    const last = --this.size;
    this.key = cells[0]!;
    let hole = 0;
    for (let child = 1; child < last; child = 2 * hole + 1) {
      if (child + 1 < last && !this.precedes(child, cells[3 * child + 3]!, cells[3 * child + 4]!)) child++;
      if (this.precedes(last, cells[3 * child]!, cells[3 * child + 1]!)) break;
      this.move(child, hole);
      hole = child;
    }
    this.move(last, hole);
    return item;
  }

  private precedes(at: number, key: number, tie: number): boolean {
    const own = this.cells[3 * at]!;
    return own < key || (own === key && this.cells[3 * at + 1]! <= tie);
  }

  private move(from: number, to: number): void {
    const { cells } = this;
    cells[3 * to] = cells[3 * from]!;
    cells[3 * to + 1] = cells[3 * from + 1]!;
    cells[3 * to + 2] = cells[3 * from + 2]!;
  }
}
