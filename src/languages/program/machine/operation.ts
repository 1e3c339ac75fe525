import { errorMessage } from "../../../core/errors.js";
import type { Machine } from "./machine.js";
import { BYTES, type Meter } from "./meter.js";
import { join, type Sources, TRUSTED } from "./sources.js";
import { FAULTS, type FaultKind, Thrown } from "./thrown.js";
import {
  type Bare,
  Callable,
  Cursor,
  Dict,
  Failure,
  innerOf,
  isMarked,
  List,
  Moment,
  mark,
  type Primitive,
  Rope,
  Table,
  Thing,
  type Value,
} from "./values.js";

const HOST_FAULTS: Record<string, FaultKind> = { RangeError: "range", SyntaxError: "syntax", URIError: "uri" };
const LONG_KEY = 1000;

/**
 * One use of an operator or a built-in. It can look at a value only by opening it, which adds the value's sources
 * to its own, and those go to its result, its errors and what it changes. So no built-in can forget a source.
 */
export class Operation {
  readonly machine: Machine;
  readonly meter: Meter;
  sources: Sources;

  constructor(machine: Machine, sources: Sources = TRUSTED) {
    this.machine = machine;
    this.meter = machine.meter;
    this.sources = sources;
  }

  result(value: Value): Value {
    return mark(value, this.sources);
  }

  fail(kind: FaultKind, message: string): Thrown {
    this.meter.allocate(BYTES.promise + 2 * message.length);
    return new Thrown(this.result(new Failure(FAULTS[kind][0], message)), kind);
  }

  /** JavaScript would carry on with `undefined` or "[object Promise]", and hide the slip. */
  unawaited(): Thrown {
    return this.fail("unawaited", "This value is a promise. Await it first");
  }

  /** Runs host code on primitives, and turns its error into the program's. */
  host<T>(work: () => T, kind?: FaultKind): T {
    try {
      return work();
    } catch (error) {
      this.meter.spend(1000);
      throw this.fail(kind ?? HOST_FAULTS[(error as Error).name] ?? "type", errorMessage(error));
    }
  }

  /** Records that the shape of `thing` now depends on all that was opened. */
  change(thing: Thing): void {
    thing.sources = join(thing.sources, this.sources);
  }

  open(value: Value): Bare {
    if (typeof value !== "object" || value === null) return value;
    if (isMarked(value)) {
      if (this.sources !== value.sources) this.sources = join(this.sources, value.sources);
      return typeof value.inner === "object" ? this.open(value.inner) : value.inner;
    }
    if (value instanceof Rope) {
      if (!value.paid) this.meter.text(value.text.length);
      value.paid = true;
      return value.text;
    }
    this.sources = join(this.sources, value.sources);
    return value;
  }

  /** Opens a value that must be of one class. */
  as<T extends Thing>(type: abstract new (...args: never[]) => T, value: Value, wanted: string): T {
    const bare = this.open(value);
    if (bare instanceof type) return bare;
    throw this.fail("type", `Expected ${wanted}, not ${describe(bare)}`);
  }

  callable(value: Value): Callable {
    const bare = this.open(value);
    if (bare instanceof Callable) return bare;
    throw this.fail("uncallable", `Expected a function, not ${describe(bare)}`);
  }

  call(callable: Callable, args: Value[]): Value {
    return callable.call(this.machine, args, TRUSTED);
  }

  /** Does work whose callbacks select or order. What their branches test has then done the looking up. */
  deciding<T>(work: () => T): T {
    const { machine } = this;
    const outer = machine.tested;
    machine.tested = TRUSTED;
    try {
      return work();
    } finally {
      this.sources = join(this.sources, machine.tested);
      machine.tested = join(outer, machine.tested);
    }
  }

  primitive(value: Value): Primitive {
    const bare = this.open(value);
    if (!(bare instanceof Thing)) return bare;
    if (bare instanceof List) return this.joined(bare, ",");
    this.meter.spend(50);
    if (bare instanceof Moment) return String(bare.date);
    if (bare instanceof Failure) {
      const parts = ["name", "message"].map((key) => this.meter.nested(() => this.text(bare.hidden?.get(key))));
      return this.joined(new List(parts.filter((part) => part !== "")), ": ");
    }
    if (bare.kind === "RegExp") return `/${bare.hidden?.get("source")}/${bare.hidden?.get("flags")}`;
    if (bare.kind === "Promise") throw this.unawaited();
    return `[object ${bare.kind}]`;
  }

  text(value: Value): string {
    return typeof value === "string" ? value : String(this.primitive(value));
  }

  /** As `primitive`, where a date stands for its time. It pays for reading a string through. */
  comparable(value: Value): Primitive {
    const bare = this.open(value);
    const primitive = bare instanceof Moment ? bare.date.getTime() : this.primitive(bare);
    if (typeof primitive === "string") this.meter.spend(primitive.length >> 3);
    return primitive;
  }

  number(value: Value): number {
    if (typeof value === "number") return value;
    const primitive = this.comparable(value);
    return this.parsed(primitive, Number(primitive));
  }

  /** Notes whether `number` lost digits of the text that it was read from. */
  parsed(text: Primitive, number: number): number {
    if (Math.abs(number) > Number.MAX_SAFE_INTEGER && typeof text === "string" && /^\s*-?\d+\s*$/.test(text)) {
      this.meter.allocate(BYTES.entry);
      this.machine.rounded ??= new Set();
      if (String(number) !== text.trim()) this.machine.rounded.add(number);
    }
    return number;
  }

  /** Call it before a change to `thing`. */
  refuseFrozen(thing: unknown): void {
    if (!this.machine.frozen?.has(thing as Thing)) return;
    throw this.fail("type", `Cannot change ${describe(thing as Thing)} that is frozen`);
  }

  /** A whole number or an infinity, and `absent` for `undefined`. */
  integer(value: Value, absent = 0): number {
    return this.open(value) === undefined ? absent : Math.trunc(this.number(value)) || 0;
  }

  /** Opens a value that is about to be hashed. Long strings hash by their length alone, and so collide. */
  key(value: Value): Bare {
    const bare = this.open(value);
    if (typeof bare === "string") this.meter.spend(bare.length > LONG_KEY ? 4 * bare.length : bare.length >> 4);
    return bare;
  }

  name(value: Value): string {
    return this.key(this.text(value)) as string;
  }

  joined(list: List, separator: string): string {
    let length = 0;
    this.meter.spend(4 * list.length + 4);
    const parts = this.meter.nested(() =>
      list.items.map((item) => {
        const part = this.text(this.open(item) ?? "");
        length += part.length + separator.length;
        this.meter.fitText(length);
        return part;
      }),
    );
    this.meter.text(length);
    return parts.join(separator);
  }

  /** Wraps a new array of values that exist already. */
  list(items: Value[]): List {
    // An empty one is about to be filled, and V8 makes room for 17 items at the first.
    this.meter.items(items.length || 17);
    return new List(items);
  }

  dict(fields: Record<string, Value> = {}): Dict {
    this.meter.allocate(BYTES.thing);
    const dict = new Dict();
    for (const key in fields) dict.set(key, this.kept(fields[key]));
    return dict;
  }

  /** Pays for storing a value. */
  kept(value: Value): Value {
    this.meter.allocate(sizeOf(value));
    return value;
  }

  push(items: Value[], value: Value): void {
    this.meter.fitItems(items.push(this.kept(value)));
  }

  cursor(value: Value): Cursor {
    const bare = this.open(value);
    if (bare instanceof Cursor) return bare;
    if (bare instanceof List) return new Cursor(bare.items.values(), bare);
    if (typeof bare === "string") return new Cursor(bare[Symbol.iterator]());
    if (!(bare instanceof Table)) throw this.fail("uniterable", `Cannot iterate over ${describe(bare)}`);
    return new Cursor(bare.kind === "Set" ? bare.entries.keys() : this.pairs(bare.entries), bare);
  }

  *pairs(entries: Iterable<[Value, Value]>): Iterator<Value> {
    for (const pair of entries) yield this.list(pair);
  }

  /**
   * Pays for the gaps that deleted entries leave, which the host steps over one at a time. It closes them once they
   * outnumber the entries a few times. `paid` is what this gave for the walk's last step.
   */
  skipGaps({ deleted, entries }: Table, paid = Math.max(0, deleted - 4 * entries.size)): number {
    this.meter.spend((deleted - paid) >> 4);
    return deleted;
  }

  /** The next step of a cursor. Its value is not yet marked. */
  advance(cursor: Cursor): IteratorResult<Value> {
    this.meter.spend(2);
    this.open(cursor.origin);
    this.change(cursor);
    if (cursor.origin instanceof Table) cursor.paidGaps = this.skipGaps(cursor.origin, cursor.paidGaps);
    return cursor.steps.next();
  }

  /** The items of any iterable, not to be changed. They are not yet marked. */
  items(value: Value): readonly Value[] {
    const bare = this.open(value);
    if (bare instanceof List) {
      this.meter.spend(bare.length >> 2);
      return bare.items;
    }
    const cursor = this.cursor(bare);
    const items: Value[] = [];
    for (let step = this.advance(cursor); !step.done; step = this.advance(cursor)) this.push(items, step.value);
    return items;
  }
}

export function sizeOf(value: Value): number {
  return 3 * BYTES.slot + (isMarked(value) ? BYTES.mark : 0);
}

export function typeOf(value: Value): string {
  const inner = innerOf(value);
  if (inner instanceof Rope) return "string";
  return inner instanceof Callable ? "function" : typeof inner;
}

export function describe(value: Value): string {
  const inner = innerOf(value);
  if (inner === null || inner === undefined) return String(inner);
  const noun = inner instanceof Thing ? inner.kind.toLowerCase() : typeOf(inner);
  return `${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}`;
}
