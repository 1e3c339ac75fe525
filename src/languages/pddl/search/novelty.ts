// A state is novel if it has a fact, or a pair of facts, that no earlier state of its group had (Lipovetzky and
// Geffner). Novel states lead off plateaus.
import type { Budget } from "../budget.js";
import { Table } from "../table.js";
import type { State } from "./space.js";

/** Stands in place of a fact for the row that holds all facts of a group. */
const ANY = -1;

export class Novelty {
  /** Numbers the rows, by group and fact. */
  private readonly keys: Table;
  private readonly key = new Int32Array(2);
  /** Each row has the facts that were seen together with its fact. */
  private rows: Int32Array = new Int32Array(1024);
  private readonly width: number;
  private readonly budget: Budget;

  constructor(width: number, budget: Budget) {
    this.keys = new Table(2, budget);
    this.width = width;
    this.budget = budget;
  }

  /** Records a state's facts, and says whether one is new to the group. */
  addFacts(group: number, state: State): boolean {
    return this.addToRow(group, ANY, state);
  }

  /** Records a state's pairs, and says whether one is new. To save time, only pairs with a fact that `parent` lacks count. */
  addPairs(group: number, state: State, parent: State): boolean {
    let isNovel = false;
    for (let word = 0; word < this.width; word++) {
      for (let bits = state[word]! & ~parent[word]!; bits !== 0; bits &= (bits - 1) | 0) {
        if (this.addToRow(group, (word << 5) + 31 - Math.clz32(bits & -bits), state)) isNovel = true;
      }
    }
    return isNovel;
  }

  private addToRow(group: number, fact: number, state: State): boolean {
    const { width, key } = this;
    key[0] = group;
    key[1] = fact;
    const start = this.keys.add(key) * width;
    if (start + width > this.rows.length) this.rows = this.budget.grown(this.rows, start + width);
    const { rows } = this;
    let news = 0;
    for (let word = 0; word < width; word++) {
      news |= state[word]! & ~rows[start + word]!;
      rows[start + word]! |= state[word]!;
    }
    return news !== 0;
  }
}
