// Reading, writing and listing properties.
import { clip } from "../../../core/show.js";
import type { Machine } from "./machine.js";
import { BYTES } from "./meter.js";
import { describe, Operation, sizeOf } from "./operation.js";
import { join } from "./sources.js";
import {
  type Bare,
  Dict,
  innerOf,
  isMarked,
  List,
  Marked,
  mark,
  Rope,
  sourcesOf,
  Table,
  Thing,
  type Value,
} from "./values.js";

/** The index that a key spells, or -1. */
function indexOf(key: string | number): number {
  const index = Number(key);
  return index >>> 0 === index && (typeof key === "number" || String(index) === key) ? index : -1;
}

function keyOf(op: Operation, key: Value): string | number {
  const bare = op.open(key);
  return typeof bare === "number" ? bare : op.name(bare);
}

/** `object.name`. A field that exists keeps its own sources, whatever the other keys came from. */
export function getField(machine: Machine, object: Value, name: string): Value {
  const marked = isMarked(object);
  const inner = marked ? object.inner : object;
  const field = inner instanceof Dict ? inner.get(name) : undefined;
  if (field !== undefined) {
    if (!marked) return field;
    return typeof field === "object" ? mark(field, object.sources) : new Marked(field, object.sources);
  }
  if (inner instanceof Rope && name === "length") return mark(inner.text.length, sourcesOf(object));
  const op = new Operation(machine);
  return op.result(lookUp(op, op.open(object), name));
}

/** `object[key]`. */
export function getMember(machine: Machine, object: Value, key: Value): Value {
  const op = new Operation(machine);
  const name = keyOf(op, key);
  const inner = innerOf(object);
  return op.result(inner instanceof Dict ? getField(machine, object, String(name)) : lookUp(op, op.open(object), name));
}

function lookUp(op: Operation, bare: Bare, key: string | number): Value {
  if (bare === null || bare === undefined) throw op.fail("absent", `Cannot read "${clip(String(key), 80)}" of ${bare}`);
  if (typeof bare === "string" || bare instanceof List) {
    if (key === "length") return bare.length;
    const index = indexOf(key);
    if (index >= 0) return typeof bare === "string" ? bare[index] : bare.items[index];
  }
  const name = String(key);
  if (!(bare instanceof Thing)) return op.machine.world.method(typeof bare, name);
  if (bare instanceof Table && name === "size") return bare.entries.size;
  if (bare.hidden?.has(name)) return bare.hidden.get(name);
  const method = op.machine.world.method(bare.kind, name);
  if (!method && bare.kind === "Promise") throw op.unawaited();
  return bare instanceof Dict && bare.has(name) ? undefined : method;
}

/** `object[key] = value`. What chose the object or the key becomes a source of the value and of the shape. */
export function setMember(machine: Machine, object: Value, key: Value, value: Value): void {
  const op = new Operation(machine, sourcesOf(object));
  const name = keyOf(op, key);
  const target = innerOf(object);
  op.refuseFrozen(target);
  if (target instanceof List) setItem(op, target, name, value);
  else if (target instanceof Dict) setField(op, target, String(name), op.result(value));
  else if (target instanceof Thing && target.kind === "RegExp" && name === "lastIndex") {
    target.hidden?.set(name, op.integer(value));
  } else {
    const kind = target === null || target === undefined ? "absent" : "type";
    throw op.fail(kind, `Cannot set "${clip(String(name), 80)}" of ${describe(target)}`);
  }
  op.change(target);
}

export function setField(op: Operation, dict: Dict, name: string, value: Value): void {
  op.meter.spend(dict.has(name) ? 2 : 40);
  op.meter.allocate(sizeOf(value) + (dict.has(name) ? 0 : BYTES.entry));
  if (dict.hidden?.has(name)) dict.hidden.set(name, value);
  // As in JavaScript, an error's name is listed once it is set, and its message never is.
  if (!dict.hidden?.has(name) || name === "name") dict.set(name, value);
}

function setItem(op: Operation, { items }: List, key: string | number, value: Value): void {
  const length = key === "length" ? op.number(value) : Math.max(items.length, indexOf(key) + 1);
  if (key !== "length" && indexOf(key) < 0) throw op.fail("type", `An array has no "${clip(String(key), 80)}" to set`);
  if (indexOf(length) < 0) throw op.fail("range", "Invalid array length");
  op.meter.fitItems(length);
  while (items.length < length) op.push(items, undefined);
  if (key === "length") items.length = length;
  else items[Number(key)] = op.kept(value);
}

export function deleteMember(machine: Machine, object: Value, key: Value): Value {
  const op = new Operation(machine);
  const dict = op.as(Dict, object, "an object to delete from");
  op.refuseFrozen(dict);
  dict.delete(op.name(key));
  op.change(dict);
  return op.result(true);
}

export function hasOwn(op: Operation, object: Value, key: Value): boolean {
  const bare = op.open(object);
  const name = op.name(key);
  if (bare === null || bare === undefined) throw op.fail("absent", `Cannot look for a key in ${bare}`);
  if (bare instanceof Thing && bare.hidden?.has(name)) return true;
  if (bare instanceof Dict) return bare.has(name);
  if (!(bare instanceof List) && typeof bare !== "string") return false;
  return name === "length" || (indexOf(name) >= 0 && indexOf(name) < bare.length);
}

/** The listed keys, of which `null` and `undefined` have none. */
export function keysOf(op: Operation, object: Value): string[] {
  const bare = op.open(object);
  if (bare instanceof List || typeof bare === "string") {
    op.meter.allocate(BYTES.text * bare.length);
    return Array.from({ length: bare.length }, (_, index) => String(index));
  }
  const keys = bare instanceof Dict ? bare.keys() : [];
  op.meter.spend(10 * keys.length);
  return keys;
}

/** Copies the listed fields of `from`, but for those in `except`. Each keeps its own sources. */
export function copyFields(machine: Machine, to: Value, from: Value, except: readonly string[] = []): void {
  const op = new Operation(machine, sourcesOf(to));
  const dict = innerOf(to) as Dict;
  for (const key of keysOf(op, from)) {
    if (!except.includes(key)) setField(op, dict, key, mark(getField(machine, from, key), sourcesOf(to)));
  }
  dict.sources = join(dict.sources, op.sources);
}
