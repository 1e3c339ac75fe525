// All that a program can hold. No host object or host function is among it.
import type { Json, JsonObject } from "../../../core/json.js";
import type { Machine } from "./machine.js";
import { join, type Sources, TRUSTED } from "./sources.js";

export type Primitive = undefined | null | boolean | number | string;
export type Bare = Primitive | Thing;
export type Value = Bare | Rope | Marked;

/** A value with its sources. On a thing they also cover whatever is read through this reference. */
export class Marked {
  declare readonly inner: Bare | Rope;
  declare readonly sources: Sources;

  constructor(inner: Bare | Rope, sources: Sources) {
    this.inner = inner;
    this.sources = sources;
  }
}

/** This is the interpreter's hottest test, and V8 makes `instanceof` several times as slow. */
export const isMarked = (value: Value): value is Marked => typeof value === "object" && value?.constructor === Marked;

export const innerOf = (value: Value) => (isMarked(value) ? value.inner : value);
export const sourcesOf = (value: Value) => (isMarked(value) ? value.sources : TRUSTED);

export function mark(value: Value, sources: Sources): Value {
  if (sources === TRUSTED) return value;
  if (!isMarked(value)) return new Marked(value, sources);
  const all = join(value.sources, sources);
  return all === value.sources ? value : new Marked(value.inner, all);
}

/** A long string made by `+`. The host copies its parts only when it is first read, so it is paid for then. */
export class Rope {
  readonly text: string;
  paid = false;

  constructor(text: string) {
    this.text = text;
  }
}

export type Kind =
  "Object" | "Array" | "Error" | "Function" | "Map" | "Set" | "Date" | "RegExp" | "Promise" | "Iterator";

/** Anything that is not a primitive. */
export abstract class Thing {
  /** What its shape came from: which keys it has, or what stands at which place. */
  declare sources: Sources;
  /** Properties that can be read but are not listed, such as an error's `message`. */
  declare hidden: Map<string, Value> | undefined;
  abstract get kind(): Kind;

  constructor() {
    // Assigned, not initialized as fields, which V8 does slowly in a class with many subclasses.
    this.sources = TRUSTED;
    this.hidden = undefined;
  }
}

/** JSON is unpacked a level at a time, as it is read, and is never changed. */
export function fromJson(json: Json | undefined): Bare {
  if (typeof json !== "object" || json === null) return json;
  return Array.isArray(json) ? new List(undefined, json) : new Dict(json);
}

export class List extends Thing {
  #items: Value[] | undefined;
  readonly #json: Json[] | undefined;

  constructor(items: Value[] | undefined, json?: Json[]) {
    super();
    this.#items = items;
    this.#json = json;
  }

  get kind(): Kind {
    return "Array";
  }

  get length(): number {
    return (this.#items ?? (this.#json as Json[])).length;
  }

  get items(): Value[] {
    this.#items ??= (this.#json as Json[]).map(fromJson);
    return this.#items;
  }
}

/** Inherits nothing, so `constructor` and `__proto__` are keys like any other. Faster than `Object.create(null)`. */
class Fields {
  [key: string]: Value;
}
Object.setPrototypeOf(Fields.prototype, null);
Reflect.deleteProperty(Fields.prototype, "constructor");

const LAST_INDEX = 2 ** 32 - 2;

export class Dict extends Thing {
  #fields: Fields | undefined;
  readonly #json: JsonObject | undefined;

  constructor(json?: JsonObject) {
    super();
    this.#json = json;
  }

  get kind(): Kind {
    return "Object";
  }

  get(key: string): Value {
    if (this.#fields) return this.#fields[key];
    const json = this.#json && Object.hasOwn(this.#json, key) ? this.#json[key] : undefined;
    return typeof json === "object" && json !== null ? this.#unpacked()[key] : json;
  }

  has(key: string): boolean {
    return Object.hasOwn(this.#fields ?? this.#json ?? {}, key);
  }

  keys(): string[] {
    return Object.keys(this.#fields ?? this.#json ?? {});
  }

  set(key: string, value: Value): void {
    const fields = this.#unpacked();
    // V8 gives `{ 1000: x }` a thousand slots, unless the object has once held a very large index.
    if (key.charCodeAt(0) <= 57 && !(LAST_INDEX in fields)) {
      fields[LAST_INDEX] = null;
      delete fields[LAST_INDEX];
    }
    fields[key] = value;
  }

  delete(key: string): void {
    delete this.#unpacked()[key];
  }

  #unpacked(): Fields {
    if (this.#fields) return this.#fields;
    this.#fields = new Fields();
    if (this.#json) for (const [key, json] of Object.entries(this.#json)) this.set(key, fromJson(json));
    return this.#fields;
  }
}

export class Failure extends Dict {
  /** The constructor that made it, whatever its `name` is changed to. */
  readonly type: string;

  constructor(type: string, message: Value) {
    super();
    this.type = type;
    this.hidden = new Map<string, Value>().set("name", type).set("message", message);
  }

  override get kind(): Kind {
    return "Error";
  }
}

/** A `Map` or a `Set`. Its keys are bare: their sources are in the table's own. */
export class Table extends Thing {
  readonly entries = new Map<Bare, Value>();
  /** How many entries have ever been deleted. */
  deleted = 0;
  readonly #kind: Kind;

  constructor(kind: "Map" | "Set") {
    super();
    this.#kind = kind;
  }

  get kind(): Kind {
    return this.#kind;
  }
}

export class Moment extends Thing {
  readonly date: Date;

  constructor(time: number) {
    super();
    this.date = new Date(time);
  }

  get kind(): Kind {
    return "Date";
  }
}

/** An iterator. `origin` is what it walks, which may gain sources on the way. */
export class Cursor extends Thing {
  readonly steps: Iterator<Value>;
  readonly origin: Thing | undefined;
  /** See `Operation.skipGaps`. */
  paidGaps: number | undefined;

  constructor(steps: Iterator<Value>, origin?: Thing) {
    super();
    this.steps = steps;
    this.origin = origin;
  }

  get kind(): Kind {
    return "Iterator";
  }
}

export abstract class Callable extends Thing {
  get kind(): Kind {
    return "Function";
  }

  /** How many arguments it may read, so that no more need be made for it. */
  get arity(): number {
    return Infinity;
  }

  /** `sources` chose this function or the number of its arguments, and so are sources of its result. */
  abstract call(machine: Machine, args: Value[], sources: Sources, self?: Value): Value;
}
