import type { Budget } from "./budget.js";

/** A set of rows of `width` integers, numbered in the order that they came. It holds facts, and states too. */
export class Table {
  readonly width: number;
  size = 0;
  /** The rows, end to end. */
  cells: Int32Array = new Int32Array(16);
  /** Open addressing. Side by side: a row's number plus 1, or 0 for a free slot, and its hash, which saves reading most rows. */
  private slots: Int32Array = new Int32Array(16);
  private readonly budget: Budget;

  constructor(width: number, budget: Budget) {
    this.width = width;
    this.budget = budget;
  }

  /** The number of the row that `key` starts with, or -1. */
  find(key: Int32Array): number {
    return this.slots[this.slotOf(key)]! - 1;
  }

  /** The number of the row that `key` starts with, which is added if it is new. */
  add(key: Int32Array): number {
    const slot = this.slotOf(key);
    if (this.slots[slot] !== 0) return this.slots[slot]! - 1;
    const { width } = this;
    const start = this.extend() * width;
    const { cells } = this;
    for (let at = 0; at < width; at++) cells[start + at] = key[at]!;
    this.slots[slot] = this.size;
    if (this.size * 4 > this.slots.length) this.spread();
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

  /** The slot of a row, or the free one where it belongs, which is given the row's hash. */
  private slotOf(key: Int32Array): number {
    const { width, cells, slots } = this;
    let hash = 0;
    for (let at = 0; at < width; at++) {
      hash = Math.imul(hash ^ key[at]!, -0x61c8864f);
      hash ^= hash >>> 15;
    }
    const mask = slots.length - 2;
    let slot = hash & mask;
    for (; slots[slot] !== 0; slot = (slot + 2) & mask) {
      if (slots[slot + 1] !== hash) continue;
      const start = (slots[slot]! - 1) * width;
      let at = 0;
      while (at < width && cells[start + at] === key[at]) at++;
      if (at === width) break;
    }
    slots[slot + 1] = hash;
    return slot;
  }

  private spread(): void {
    const old = this.slots;
    this.budget.take(old.byteLength * 3);
    const slots = new Int32Array(old.length * 4);
    const mask = slots.length - 2;
    this.slots = slots;
    for (let from = 0, end = old.length; from < end; from += 2) {
      if (old[from] === 0) continue;
      let slot = old[from + 1]! & mask;
      while (slots[slot] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from]!;
      slots[slot + 1] = old[from + 1]!;
    }
  }
}
