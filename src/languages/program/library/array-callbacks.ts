// The methods of arrays that call back for each item. They visit the items that were there at the start.
import { BYTES } from "../machine/meter.js";
import { type Builtin, each } from "../machine/native.js";
import type { Operation } from "../machine/operation.js";
import { TRUSTED } from "../machine/sources.js";
import { type Callable, isMarked, List, mark, type Value } from "../machine/values.js";

export const own = (op: Operation, self: Value) => op.as(List, self, "an array");

export function flatten(op: Operation, items: readonly Value[], depth: number, into: Value[]): Value[] {
  op.meter.spend(8 + items.length);
  for (const item of items) {
    // Whether an item is an array decides where all that follow it stand.
    if (depth > 0 && op.open(item) instanceof List) {
      op.meter.nested(() => flatten(op, op.items(item), depth - 1, into));
    } else op.push(into, item);
  }
  return into;
}

/** One array and one callback. */
class Rounds {
  readonly items: Value[];
  readonly #length: number;
  readonly #op: Operation;
  readonly #list: List;
  readonly #callback: Callable;
  readonly #arity: number;

  constructor(op: Operation, self: Value, callback: Value) {
    this.#op = op;
    this.#list = own(op, self);
    this.#callback = op.callable(callback);
    this.#arity = this.#callback.arity;
    this.items = this.#list.items;
    this.#length = this.items.length;
  }

  has(index: number): boolean {
    return index < this.#length && index < this.items.length;
  }

  /** Calls back for one item. `reduce` passes its total so far. */
  call(index: number, reduces = false, total: Value = undefined): Value {
    const op = this.#op;
    // The array may have gained sources since the last round.
    if (this.#list.sources !== TRUSTED) op.open(this.#list);
    const item = mark(this.items[index], op.sources);
    const args = reduces ? [total, item] : [item];
    if (this.#arity > args.length) args.push(op.result(index), op.result(this.#list));
    return this.#callback.call(op.machine, args, TRUSTED);
  }
}

/** The first index, from either end, at which the callback's truth is `wanted`. */
function search(op: Operation, self: Value, callback: Value, wanted: boolean, backward = false): number {
  const rounds = new Rounds(op, self, callback);
  const { length } = rounds.items;
  return op.deciding(() => {
    for (let n = 0; n < length; n++) {
      const index = backward ? length - 1 - n : n;
      if (rounds.has(index) && Boolean(op.open(rounds.call(index))) === wanted) return index;
    }
    return -1;
  });
}

function reduce(op: Operation, args: Value[], self: Value, backward: boolean): Value {
  const rounds = new Rounds(op, self, args[0]);
  const { length } = rounds.items;
  const seeded = args.length > 1;
  if (!seeded && length === 0) throw op.fail("type", "Cannot reduce an empty array with no first value");
  let total = seeded ? args[1] : op.result(rounds.items[backward ? length - 1 : 0]);
  for (let n = seeded ? 0 : 1; n < length; n++) {
    const index = backward ? length - 1 - n : n;
    if (rounds.has(index)) total = rounds.call(index, true, total);
  }
  return total;
}

export const CALLBACK_METHODS: Record<string, Builtin> = {
  map(op, [callback], self) {
    const rounds = new Rounds(op, self, callback);
    const mapped: Value[] = [];
    op.meter.allocate(BYTES.mark * rounds.items.length);
    for (let n = 0; rounds.has(n); n++) {
      const value = rounds.call(n);
      // The new array gets these sources as a whole, so its items need no marks of their own.
      mapped.push(isMarked(value) && value.sources === op.sources ? value.inner : value);
    }
    return op.list(mapped);
  },
  forEach(op, [callback], self) {
    const rounds = new Rounds(op, self, callback);
    for (let n = 0; rounds.has(n); n++) rounds.call(n);
    return undefined;
  },
  filter(op, [callback], self) {
    const rounds = new Rounds(op, self, callback);
    const kept: Value[] = [];
    op.deciding(() => {
      for (let n = 0; rounds.has(n); n++) {
        const item = rounds.items[n];
        if (op.open(rounds.call(n))) kept.push(item);
      }
    });
    return op.list(kept);
  },
  flatMap(op, [callback], self) {
    const rounds = new Rounds(op, self, callback);
    const flat = op.list([]);
    op.deciding(() => {
      for (let n = 0; rounds.has(n); n++) flatten(op, [rounds.call(n)], 1, flat.items);
    });
    return flat;
  },
  ...each("find findLast", (name) => (op, [test], self) => {
    const index = search(op, self, test, true, name === "findLast");
    return own(op, self).items[index];
  }),
  findIndex: (op, [test], self) => search(op, self, test, true),
  findLastIndex: (op, [test], self) => search(op, self, test, true, true),
  some: (op, [test], self) => search(op, self, test, true) >= 0,
  every: (op, [test], self) => search(op, self, test, false) < 0,
  reduce: (op, args, self) => reduce(op, args, self, false),
  reduceRight: (op, args, self) => reduce(op, args, self, true),
};
