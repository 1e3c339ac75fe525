// A method that selects or orders items takes on the sources of whatever decided. One that only moves them does not
// open them, so each keeps its own.
import { getField } from "../machine/members.js";
import { BYTES } from "../machine/meter.js";
import { type Builtin, Constructor, each } from "../machine/native.js";
import type { Operation } from "../machine/operation.js";
import { same } from "../machine/operators.js";
import { Cursor, Dict, innerOf, List, mark, type Thing, type Value } from "../machine/values.js";
import { CALLBACK_METHODS, flatten, own } from "./array-callbacks.js";

/** An index that may count from the end, held within the array. */
function within(op: Operation, value: Value, length: number, absent: number): number {
  const index = op.integer(value, absent);
  return index < 0 ? Math.max(0, length + index) : Math.min(index, length);
}

function sorted(op: Operation, { items }: List, callback: Value): Value[] {
  const compare = op.open(callback) === undefined ? undefined : op.callable(callback);
  const { sources } = op;
  // `undefined` goes last unasked, so a marked one is opened here, as it decides where the rest stand.
  const present = items.filter((item) => innerOf(item) !== undefined || op.open(item));
  op.meter.spend(items.length);
  present.sort((a, b) => {
    if (compare) return op.number(op.deciding(() => op.call(compare, [mark(a, sources), mark(b, sources)])));
    const [x, y] = [op.text(a), op.text(b)];
    op.meter.spend(8 + (Math.min(x.length, y.length) >> 4));
    return x < y ? -1 : Number(x > y);
  });
  while (present.length < items.length) present.push(undefined);
  return present;
}

function spliced(op: Operation, { items }: List, args: Value[]): Value[] {
  const start = within(op, args[0], items.length, 0);
  const count = args.length === 1 ? Infinity : Math.max(0, op.integer(args[1]));
  const added = args.slice(2).map((item) => op.kept(item));
  op.meter.fitItems(items.length + added.length);
  op.meter.spend((items.length - start) >> 3);
  const removed = items.splice(start, count);
  // In parts, as a spread may hold more than the host's stack.
  for (let n = 0; n < added.length; n += 5000) {
    op.meter.spend((items.length - start - n) >> 3);
    items.splice(start + n, 0, ...added.slice(n, n + 5000));
  }
  return removed;
}

/** A method that changes the array. */
const changing =
  (change: (op: Operation, list: List, args: Value[]) => Value): Builtin =>
  (op, args, self) => {
    const list = own(op, self);
    op.refuseFrozen(list);
    try {
      return change(op, list, args);
    } finally {
      op.change(list);
    }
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
  ...CALLBACK_METHODS,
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
