import { copyFields, getField, hasOwn, keysOf, setField } from "../machine/members.js";
import { BYTES } from "../machine/meter.js";
import { type Builtin, Constructor, Native } from "../machine/native.js";
import type { Operation } from "../machine/operation.js";
import { Dict, Failure, innerOf, List, Moment, Table, Thing, type Value } from "../machine/values.js";
import { entryOf } from "./collections.js";

/** One value for each listed key. */
const listing =
  (make: (op: Operation, key: string, value: Value) => Value): Builtin =>
  (op, [object]) => {
    const bare = op.open(object);
    if (bare === null || bare === undefined) throw op.fail("absent", `Cannot list the keys of ${bare}`);
    return op.list(keysOf(op, bare).map((key) => op.kept(make(op, key, getField(op.machine, bare, key)))));
  };

export const OBJECT = new Constructor(
  () => true,
  (op) => op.dict(),
  {
    keys: listing((_, key) => key),
    values: listing((_, __, value) => value),
    entries: listing((op, key, value) => op.list([key, value])),
    fromEntries(op, [entries]) {
      const dict = op.dict();
      for (const entry of op.items(entries)) {
        const [key, value] = entryOf(op, entry);
        op.meter.spend(10);
        setField(op, dict, op.name(key), value);
      }
      return dict;
    },
    assign(op, [target, ...others]) {
      op.refuseFrozen(op.as(Dict, target, "an object"));
      for (const other of others) copyFields(op.machine, op.result(target), other);
      return target;
    },
    groupBy(op, [items, callback]) {
      const [groups, keyOf] = [op.dict(), op.callable(callback)];
      for (const [n, item] of [...op.items(items)].entries()) {
        const key = op.name(op.deciding(() => op.call(keyOf, [op.result(item), op.result(n)])));
        if (!groups.has(key)) setField(op, groups, key, op.list([]));
        op.push((groups.get(key) as List).items, item);
      }
      return groups;
    },
    freeze(op, [value]) {
      const inner = innerOf(value);
      op.meter.allocate(BYTES.entry);
      op.machine.frozen ??= new WeakSet();
      if (inner instanceof Thing) op.machine.frozen.add(inner);
      return value;
    },
    hasOwn: (op, [object, key]) => hasOwn(op, object, key),
    is: (op, [a, b]) => Object.is(op.key(a), op.key(b)),
  },
);

/** What every value has, unless its kind has its own. */
export const COMMON_METHODS: Record<string, Builtin> = {
  toString: (op: Operation, _: Value[], self: Value) => op.text(self),
  hasOwnProperty: (op: Operation, [key]: Value[], self: Value) => hasOwn(op, self, key),
};

function clone(op: Operation, value: Value, copies: Map<Thing, Thing>): Value {
  const bare = op.open(value);
  op.meter.spend(10);
  if (!(bare instanceof Thing)) return bare;
  const known = copies.get(bare);
  if (known) return known;
  const inner = (part: Value) => op.kept(op.meter.nested(() => clone(op, part, copies)));
  const begin = <T extends Thing>(copy: T) => {
    op.meter.allocate(2 * BYTES.thing);
    copies.set(bare, copy);
    return copy;
  };
  if (bare instanceof Moment) return begin(new Moment(bare.date.getTime()));
  if (bare instanceof List) {
    const copy = begin(new List([]));
    for (const item of bare.items) copy.items.push(inner(item));
  } else if (bare instanceof Table) {
    const copy = begin(new Table(bare.kind as "Map" | "Set"));
    op.skipGaps(bare);
    for (const [key, item] of bare.entries) copy.entries.set(op.key(inner(key)), inner(item));
  } else {
    const [dict, copy] = [op.as(Dict, bare, "data to clone"), begin(new Dict())];
    for (const key of dict.keys()) setField(op, copy, key, inner(dict.get(key)));
  }
  return copies.get(bare);
}

export const STRUCTURED_CLONE = new Native((op, [value]) => clone(op, value, new Map()));

function errorClass(type: string): Constructor {
  return new Constructor(
    (value) => value instanceof Failure && (type === "Error" || value.type === type),
    (op, [message, options]) => {
      const failure = new Failure(type, op.text(op.open(message) ?? ""));
      op.meter.allocate(BYTES.promise);
      if (op.open(options) instanceof Dict) failure.hidden?.set("cause", getField(op.machine, options, "cause"));
      return failure;
    },
  );
}

export const ERRORS = Object.fromEntries(
  ["Error", "TypeError", "RangeError", "SyntaxError", "ReferenceError", "URIError"].map((type) => [
    type,
    errorClass(type),
  ]),
);
