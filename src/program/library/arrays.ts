// A method that selects or orders items takes on the sources of whatever decided. One that only moves them does not
// open them, so each keeps its own.
import { getField } from "../machine/members.js";
import { BYTES } from "../machine/meter.js";
import { type Builtin, Constructor, each } from "../machine/native.js";
import type { Operation } from "../machine/operation.js";
import { same } from "../machine/operators.js";
import { Cursor, Dict, innerOf, List, mark, type Thing, type Value } from "../machine/values.js";

const own = (op: Operation, self: Value) => op.as(List, self, "an array");

/** What a callback gets for one item. The array may have gained sources since the last. */
function round(op: Operation, list: List, index: number): Value[] {
  op.open(list);
  return [op.result(list.items[index]), op.result(index), op.result(list)];
}

/** Visits the items that were there at the start, until `visit` returns true, and gives that index or -1. */
function walk(list: List, visit: (index: number) => unknown, backward = false): number {
  const { length } = list;
  for (let n = 0; n < length; n++) {
    const index = backward ? length - 1 - n : n;
    if (index < list.length && visit(index) === true) return index;
  }
  return -1;
}

function search(op: Operation, self: Value, callback: Value, wanted: boolean, backward = false): number {
  const [list, test] = [own(op, self), op.callable(callback)];
  return walk(list, (index) => Boolean(op.decide(test, round(op, list, index))) === wanted, backward);
}

/** An index that may count from the end, held within the array. */
function within(op: Operation, value: Value, length: number, absent: number): number {
  const index = op.integer(value, absent);
  return index < 0 ? Math.max(0, length + index) : Math.min(index, length);
}

function flatten(op: Operation, items: readonly Value[], depth: number, into: Value[]): Value[] {
  op.meter.spend(1 + items.length);
  for (const item of items) {
    // Whether an item is an array decides where all that follow it stand.
    if (depth > 0 && op.open(item) instanceof List) {
      op.meter.nested(() => flatten(op, op.items(item), depth - 1, into));
    } else op.push(into, item);
  }
  return into;
}

function sorted(op: Operation, { items }: List, callback: Value): Value[] {
  const compare = op.open(callback) === undefined ? undefined : op.callable(callback);
  const { sources } = op;
  const present = items.filter((item) => innerOf(item) !== undefined || op.open(item));
  op.meter.spend(items.length);
  present.sort((a, b) => {
    if (compare) return op.number(op.decide(compare, [mark(a, sources), mark(b, sources)]));
    const [x, y] = [op.text(a), op.text(b)];
    op.meter.spend(3 + (Math.min(x.length, y.length) >> 4));
    return x < y ? -1 : Number(x > y);
  });
  while (present.length < items.length) present.push(undefined);
  return present;
}

function spliced(op: Operation, { items }: List, args: Value[]): Value[] {
  const start = within(op, args[0], items.length, 0);
  const count = args.length === 1 ? Infinity : Math.max(0, op.integer(args[1]));
  op.meter.spend((items.length - start) >> 2);
  const tail = items.splice(start);
  const removed = tail.splice(0, count);
  for (const item of args.slice(2)) op.push(items, item);
  for (const item of tail) items.push(item);
  op.meter.fitItems(items.length);
  return removed;
}

/** A method that changes the array. */
const changing =
  (change: (op: Operation, list: List, args: Value[]) => Value): Builtin =>
  (op, args, self) => {
    const list = own(op, self);
    try {
      return change(op, list, args);
    } finally {
      op.change(list);
    }
  };

const reducer =
  (backward: boolean): Builtin =>
  (op, args, self) => {
    const [list, reduce] = [own(op, self), op.callable(args[0])];
    let [begun, total] = [args.length > 1, args[1]];
    const visit = (index: number) => {
      const [item, place, all] = round(op, list, index);
      total = begun ? op.call(reduce, [total, item, place, all]) : item;
      begun = true;
    };
    walk(list, visit, backward);
    if (!begun) throw op.fail("type", "Cannot reduce an empty array with no first value");
    return total;
  };

function indexOf(op: Operation, self: Value, [wanted, start]: Value[], name: string): number {
  const { items } = own(op, self);
  const findsNaN = Number.isNaN(op.open(wanted)) && name === "includes";
  const step = name === "lastIndexOf" ? -1 : 1;
  const given = op.integer(start, step > 0 ? 0 : -1);
  const from = given < 0 ? items.length + given : given;
  for (let n = step > 0 ? Math.max(0, from) : Math.min(from, items.length - 1); n >= 0 && n < items.length; n += step) {
    op.meter.spend(1);
    if (findsNaN ? Number.isNaN(op.open(items[n])) : same(op, items[n], wanted)) return n + 0;
  }
  return -1;
}

export const ARRAY_METHODS: Record<string, Builtin> = {
  map(op, [callback], self) {
    const [list, change] = [own(op, self), op.callable(callback)];
    const mapped = op.list([]);
    walk(list, (index) => op.push(mapped.items, op.call(change, round(op, list, index))));
    return mapped;
  },
  forEach(op, [callback], self) {
    const [list, visit] = [own(op, self), op.callable(callback)];
    walk(list, (index) => void op.call(visit, round(op, list, index)));
    return undefined;
  },
  filter(op, [callback], self) {
    const [list, test] = [own(op, self), op.callable(callback)];
    const kept: Value[] = [];
    walk(list, (index) => {
      const item = list.items[index];
      if (op.decide(test, round(op, list, index))) kept.push(item);
    });
    return op.list(kept);
  },
  flatMap(op, [callback], self) {
    const [list, change] = [own(op, self), op.callable(callback)];
    const flat = op.list([]);
    walk(list, (index) => flatten(op, [op.decide(change, round(op, list, index))], 1, flat.items));
    return flat;
  },
  ...each(
    "find findLast",
    (name) =>
      (op, [test], self) =>
        own(op, self).items[search(op, self, test, true, name !== "find")],
  ),
  findIndex: (op, [test], self) => search(op, self, test, true),
  findLastIndex: (op, [test], self) => search(op, self, test, true, true),
  some: (op, [test], self) => search(op, self, test, true) >= 0,
  every: (op, [test], self) => search(op, self, test, false) < 0,
  reduce: reducer(false),
  reduceRight: reducer(true),
  includes: (op, args, self) => indexOf(op, self, args, "includes") >= 0,
  ...each("indexOf lastIndexOf", (name) => (op, args, self) => indexOf(op, self, args, name)),
  at: (op, [index], self) => own(op, self).items.at(op.integer(index)),
  join: (op, [separator], self) =>
    op.joined(own(op, self), op.open(separator) === undefined ? "," : op.text(separator)),
  slice: (op, [from, to], self) => op.list(own(op, self).items.slice(op.integer(from), op.integer(to, Infinity))),
  concat: (op, args, self) => op.list(flatten(op, [own(op, self), ...args], 1, [])),
  flat: (op, [depth], self) => op.list(flatten(op, own(op, self).items, op.integer(depth, 1), [])),
  keys: (op, _, self) => cursorOver(op, own(op, self), own(op, self).items.keys()),
  values: (op, _, self) => cursorOver(op, own(op, self), own(op, self).items.values()),
  entries: (op, _, self) => cursorOver(op, own(op, self), op.pairs(own(op, self).items.entries())),
  toSorted: (op, [compare], self) => op.list(sorted(op, own(op, self), compare)),
  toReversed: (op, _, self) => op.list(own(op, self).items.toReversed()),
  toSpliced(op, args, self) {
    const copy = op.list([...own(op, self).items]);
    spliced(op, copy, args);
    return copy;
  },
  with(op, [index, value], self) {
    const [{ items }, at] = [own(op, self), op.integer(index)];
    return op.list(op.host(() => items.with(at, value)));
  },
  push: changing((op, list, args) => {
    for (const item of args) op.push(list.items, item);
    return list.length;
  }),
  pop: changing((_, { items }) => items.pop()),
  shift: changing((op, { items }) => {
    // The host moves the start of a small array, and every item of a large one.
    if (items.length > 16_000) op.meter.spend(items.length >> 5);
    return items.shift();
  }),
  unshift: changing((op, list, args) => {
    spliced(op, list, [0, 0, ...args]);
    return list.length;
  }),
  splice: changing((op, list, args) => op.list(spliced(op, list, args))),
  reverse: changing((op, list) => {
    op.meter.spend(list.items.reverse().length >> 2);
    return list;
  }),
  sort: changing((op, list, [compare]) => {
    for (const [n, item] of sorted(op, list, compare).entries()) list.items[n] = item;
    return list;
  }),
  fill: changing((op, list, [value, from, to]) => {
    op.meter.spend(list.items.fill(op.kept(value), op.integer(from), op.integer(to, Infinity)).length >> 2);
    return list;
  }),
};

export function cursorOver(op: Operation, origin: Thing, steps: Iterator<Value>): Cursor {
  op.meter.allocate(BYTES.promise);
  return new Cursor(steps, origin);
}

function blank(op: Operation, length: number): List {
  if (!Number.isInteger(length) || length < 0) throw op.fail("range", "Invalid array length");
  op.meter.items(length);
  return new List(new Array(length).fill(undefined));
}

export const ARRAY = new Constructor(
  "Array",
  (op, args) =>
    args.length === 1 && typeof op.open(args[0]) === "number" ? blank(op, op.number(args[0])) : op.list(args),
  {
    isArray: (op, [value]) => op.open(value) instanceof List,
    of: (op, args) => op.list(args),
    from(op, [from, callback]) {
      const bare = op.open(from);
      const sized = bare instanceof Dict || typeof bare === "number" || typeof bare === "boolean";
      const length = sized ? Math.max(0, op.integer(getField(op.machine, bare, "length"))) : 0;
      const list = sized ? blank(op, length) : op.list([...op.items(bare)]);
      if (op.open(callback) === undefined) return list;
      const change = op.callable(callback);
      for (const [n, item] of list.items.entries()) {
        list.items[n] = op.kept(op.call(change, [op.result(item), op.result(n)]));
      }
      return list;
    },
  },
);
