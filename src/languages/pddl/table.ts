import type { Budget } from "./budget.js";

/** A set of rows of `width` integers, numbered in the order that they came. It holds facts, and states too. */
export class Table {
  readonly width: number;
  size = 0;
  /** The rows, end to end. */
  cells: Int32Array = new Int32Array(16);
  /** Open addressing: a row's number plus 1, or 0 for a free slot. */
  private slots: Int32Array = new Int32Array(16);
  private readonly budget: Budget;

  constructor(width: number, budget: Budget) {
    this.width = width;
    this.budget = budget;
  }

  /** The number of the row that `key` starts with, or -1. */
  find(key: Int32Array): number {
    return this.slots[this.slotOf(key, 0)]! - 1;
  }

  /** The number of the row that `key` starts with, which is added if it is new. */
  add(key: Int32Array): number {
    const slot = this.slotOf(key, 0);
    if (this.slots[slot] !== 0) return this.slots[slot]! - 1;
    const { width } = this;
    const start = this.extend() * width;
    const { cells } = this;
    for (let at = 0; at < width; at++) cells[start + at] = key[at]!;
    this.slots[slot] = this.size;
    if (this.size * 2 > this.slots.length) this.spread();
    return this.size - 1;
  }

  /** Makes room for one more row, and gives its number. A row that the caller fills in itself cannot be found. */
  extend(): number {
    const end = (this.size + 1) * this.width;
    if (end > this.cells.length) this.cells = this.budget.grown(this.cells, end);
    return this.size++;
  }

  /** Copies a row to the start of `into`. */
  read(row: number, into: Int32Array): void {
    const { width, cells } = this;
    for (let at = 0; at < width; at++) into[at] = cells[row * width + at]!;
  }

  private slotOf(key: Int32Array, from: number): number {
    const { width, cells, slots } = this;
    let hash = 0;
    for (let at = 0; at < width; at++) {
      hash = Math.imul(hash ^ key[from + at]!, -0x61c8864f);
      hash ^= hash >>> 15;
    }
    const mask = slots.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const row = slots[slot]! - 1;
      if (row < 0) return slot;
      let at = 0;
      while (at < width && cells[row * width + at] === key[from + at]) at++;
      if (at === width) return slot;
    }
  }

  private spread(): void {
    this.budget.take(this.slots.byteLength * 3);
    this.slots = new Int32Array(this.slots.length * 4);
    for (let row = 0; row < this.size; row++) this.slots[this.slotOf(this.cells, row * this.width)] = row + 1;
  }
}
