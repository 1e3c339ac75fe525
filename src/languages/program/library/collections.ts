// `Map`, `Set`, and the iterators that they and arrays give.
import { getMember } from "../machine/members.js";
import { BYTES } from "../machine/meter.js";
import { type Builtin, Constructor } from "../machine/native.js";
import type { Operation } from "../machine/operation.js";
import { Cursor, Table, Thing, type Value } from "../machine/values.js";
import { cursorOver } from "./arrays.js";

const own = (op: Operation, self: Value) => op.as(Table, self, "a map or a set");

function put(op: Operation, table: Table, given: Value, value: Value): Table {
  const key = op.key(given);
  op.meter.spend(20);
  if (!table.entries.has(key)) op.meter.allocate(BYTES.entry);
  table.entries.set(key, table.kind === "Set" ? key : op.kept(value));
  op.change(table);
  return table;
}

const TABLE_METHODS: Record<string, Builtin> = {
  has: (op, [key], self) => own(op, self).entries.has(op.key(key)),
  delete(op, [key], self) {
    const table = own(op, self);
    const found = table.entries.delete(op.key(key));
    if (found) table.deleted++;
    op.change(table);
    return found;
  },
  clear(op, _, self) {
    own(op, self).entries.clear();
    op.change(own(op, self));
    return undefined;
  },
  forEach(op, [callback], self) {
    const [table, visit] = [own(op, self), op.callable(callback)];
    let paid = op.skipGaps(table);
    for (const [key, value] of table.entries) {
      op.open(table);
      op.call(visit, [op.result(value), op.result(key), op.result(table)]);
      paid = op.skipGaps(table, paid);
    }
    return undefined;
  },
  keys: (op, _, self) => cursorOver(op, own(op, self), own(op, self).entries.keys()),
  values: (op, _, self) => cursorOver(op, own(op, self), own(op, self).entries.values()),
  entries: (op, _, self) => cursorOver(op, own(op, self), op.pairs(own(op, self).entries)),
};

export const MAP_METHODS: Record<string, Builtin> = {
  ...TABLE_METHODS,
  get: (op, [key], self) => own(op, self).entries.get(op.key(key)),
  set: (op, [key, value], self) => put(op, own(op, self), key, value),
};

export const SET_METHODS: Record<string, Builtin> = {
  ...TABLE_METHODS,
  add: (op, [key], self) => put(op, own(op, self), key, key),
};

export const ITERATOR_METHODS: Record<string, Builtin> = {
  next(op, _, self) {
    const { value, done = false } = op.advance(op.as(Cursor, self, "an iterator"));
    return op.dict({ value, done });
  },
};

/** The key and the value of an entry such as `["a", 1]`. */
export function entryOf(op: Operation, entry: Value): [Value, Value] {
  op.as(Thing, entry, "a [key, value] pair");
  return [getMember(op.machine, entry, 0), getMember(op.machine, entry, 1)];
}

function tableOf(op: Operation, kind: "Map" | "Set", from: Value): Table {
  const table = new Table(kind);
  op.meter.allocate(BYTES.promise);
  if ((op.open(from) ?? null) === null) return table;
  for (const item of op.items(from)) {
    const [key, value] = kind === "Map" ? entryOf(op, item) : [item, item];
    put(op, table, key, value);
  }
  return table;
}

export const MAP = new Constructor("Map", (op, [from]) => tableOf(op, "Map", from));
export const SET = new Constructor("Set", (op, [from]) => tableOf(op, "Set", from));
