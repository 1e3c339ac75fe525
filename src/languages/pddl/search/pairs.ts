import type { Budget } from "../budget.js";
import type { Lists } from "../lists.js";

/** A symmetric table of bits, for the pairs of facts that can be true together. A fact that can be true pairs with itself. */
export class Pairs {
  /** How many pairs have been added. */
  size = 0;
  readonly width: number;
  /** A row for each fact, and a last one with every fact that can be true. */
  private readonly bits: Int32Array;
  /** For each row, what `size` was when the row last grew. */
  private readonly grewAt: Int32Array;
  private readonly count: number;

  constructor(count: number, budget: Budget) {
    this.count = count;
    this.width = (count + 31) >> 5;
    budget.take(4 * (count + 1) * this.width);
    this.bits = new Int32Array((count + 1) * this.width);
    this.grewAt = new Int32Array(count + 1);
  }

  /** Whether `companions` may give more for a list than it did when the table had `size` pairs. */
  grewSince(size: number, { starts, items }: Lists, list: number): boolean {
    for (let at = starts[list]!; at < starts[list + 1]!; at++) if (this.grewAt[items[at]!]! > size) return true;
    return starts[list] === starts[list + 1] && this.size > size;
  }

  /** Fills `into` with the facts that are paired with every fact of a list. */
  companions({ starts, items }: Lists, list: number, into: Int32Array): void {
    const { bits, width } = this;
    for (let word = 0, row = this.count * width; word < width; word++) into[word] = bits[row + word]!;
    for (let at = starts[list]!; at < starts[list + 1]!; at++) {
      for (let word = 0, row = items[at]! * width; word < width; word++) into[word]! &= bits[row + word]!;
    }
  }

  /** If `fact` is in `set`, pairs it with every fact there, as far as `limit` has those pairs. */
  add(fact: number, set: Int32Array, limit: Pairs): void {
    const { bits, width, grewAt } = this;
    if ((set[fact >> 5]! & (1 << fact)) === 0) return;
    bits[this.count * width + (fact >> 5)]! |= 1 << fact;
    for (let word = 0, row = fact * width; word < width; word++) {
      let news = set[word]! & limit.bits[row + word]! & ~bits[row + word]!;
      bits[row + word]! |= news;
      for (; news !== 0; news &= news - 1) {
        const other = (word << 5) + 31 - Math.clz32(news & -news);
        bits[other * width + (fact >> 5)]! |= 1 << fact;
        grewAt[fact] = ++this.size;
        grewAt[other] = this.size;
      }
    }
  }

  /** Whether each fact that the unopened `state` has and `parent` lacks is paired with every fact of `state`. */
  allows(state: Int32Array, parent: Int32Array): boolean {
    const { bits, width } = this;
    for (let word = 0; word < width; word++) {
      for (let news = state[word]! & ~parent[word]!; news !== 0; news &= (news - 1) | 0) {
        const row = ((word << 5) + 31 - Math.clz32(news & -news)) * width;
        for (let at = 0; at < width; at++) if ((state[at]! & ~bits[row + at]!) !== 0) return false;
      }
    }
    return true;
  }

  /** Pairs every fact with every other. */
  fill(): void {
    this.bits.fill(-1);
  }
}
