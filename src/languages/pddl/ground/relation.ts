// Relations over objects, and their indexes.
import type { Budget } from "../budget.js";
import { Table } from "../table.js";

/**
 * The object in each slot. Every variable has a slot of its own, and so has every object, which holds itself.
 * An argument is therefore always a slot.
 */
export type Values = number[];

/** A relation with up to this many possible rows has a place for each. */
const MAX_PLACES = 2 ** 17;

/** The facts of one predicate that may ever be true. */
export class Relation {
  readonly table: Table;
  /** Whether some effect adds, or deletes, facts of it. */
  added = false;
  deleted = false;
  /** The rows below this one are true at the start. */
  initial = 0;
  /** The number that the ground task gives to its first row. */
  firstFact = 0;
  /** For each possible row, its number plus 1, or 0. Looking there is several times as fast as hashing. */
  private readonly places: Int32Array | undefined;
  private readonly objectCount: number;
  private readonly key: Int32Array;
  private readonly indexes = new Map<string, Index>();
  private readonly budget: Budget;

  /** Without `objectCount` it has no places, which suits a relation that is seldom looked into. */
  constructor(arity: number, budget: Budget, objectCount = Number.POSITIVE_INFINITY) {
    const possible = objectCount ** arity;
    this.table = new Table(arity, budget);
    this.places = possible <= MAX_PLACES && budget.canSpare(32 * possible) ? new Int32Array(possible) : undefined;
    budget.take(this.places?.byteLength ?? 0);
    this.objectCount = objectCount;
    this.key = new Int32Array(arity);
    this.budget = budget;
  }

  /** The number of the row with the objects in these slots, or -1. */
  find(values: Values, slots: number[]): number {
    const { places, objectCount } = this;
    if (places === undefined) return this.table.find(this.gather(values, slots));
    let place = 0;
    for (let at = 0; at < slots.length; at++) place = place * objectCount + values[slots[at]!]!;
    return places[place]! - 1;
  }

  /** The number of that row, which is added if it is new. */
  add(values: Values, slots: number[]): number {
    const { places, objectCount } = this;
    if (places === undefined) return this.table.add(this.gather(values, slots));
    let place = 0;
    for (let at = 0; at < slots.length; at++) place = place * objectCount + values[slots[at]!]!;
    if (places[place] === 0) places[place] = this.append(values, slots) + 1;
    return places[place]! - 1;
  }

  /** Adds a row that is known to be new, and that `find` will never be asked for. */
  append(values: Values, slots: number[]): number {
    const { table } = this;
    const row = table.extend();
    const { cells } = table;
    for (let at = 0, cell = row * slots.length; at < slots.length; at++) cells[cell++] = values[slots[at]!]!;
    return row;
  }

  indexOn(columns: number[]): Index {
    const name = columns.join();
    if (!this.indexes.has(name))
      this.indexes.set(
        name,
        new Index(this.table, columns, new Relation(columns.length, this.budget, this.objectCount)),
      );
    return this.indexes.get(name)!;
  }

  private gather(values: Values, slots: number[]): Int32Array {
    const { key } = this;
    for (let at = 0; at < slots.length; at++) key[at] = values[slots[at]!]!;
    return key;
  }
}

/** Chains the rows that agree in some columns, newest first. It catches up with its table when it is asked. */
export class Index {
  readonly older: number[] = [];
  private readonly newestOf: number[] = [];
  private readonly keys: Relation;
  private readonly source: Table;
  private readonly columns: number[];
  private readonly row: number[];

  constructor(source: Table, columns: number[], keys: Relation) {
    this.keys = keys;
    this.source = source;
    this.columns = columns;
    this.row = [];
  }

  newest(values: Values, slots: number[]): number {
    if (this.older.length < this.source.size) this.catchUp();
    const key = this.keys.find(values, slots);
    return key < 0 ? -1 : this.newestOf[key]!;
  }

  private catchUp(): void {
    const { cells, width, size } = this.source;
    for (let row = this.older.length; row < size; row++) {
      for (let column = 0; column < width; column++) this.row[column] = cells[row * width + column]!;
      const key = this.keys.add(this.row, this.columns);
      this.older.push(key < this.newestOf.length ? this.newestOf[key]! : -1);
      this.newestOf[key] = row;
    }
  }
}
