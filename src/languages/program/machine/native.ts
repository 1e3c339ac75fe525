import type { Machine } from "./machine.js";
import { Operation } from "./operation.js";
import type { Sources } from "./sources.js";
import { Callable, type Kind, Thing, type Value } from "./values.js";

export type Builtin = (op: Operation, args: Value[], self: Value) => Value;

/** A built-in function. Runs share it, and no program can change it. */
export class Native extends Callable {
  readonly #run: Builtin;

  constructor(run: Builtin, statics?: Record<string, Builtin | number>) {
    super();
    this.#run = run;
    this.hidden = statics && natives(statics);
  }

  call(machine: Machine, args: Value[], sources: Sources, self?: Value): Value {
    const op = new Operation(machine, sources);
    machine.meter.spend(4 + args.length);
    const value = this.#run(op, args, self);
    return op.result(value);
  }
}

/** A built-in that `new` accepts. */
export class Constructor extends Native {
  readonly made: (value: Thing) => boolean;

  constructor(made: Kind | ((value: Thing) => boolean), run: Builtin, statics?: Record<string, Builtin | number>) {
    super(run, statics);
    this.made = typeof made === "string" ? (value) => value.kind === made : made;
  }
}

/** A group of built-ins, such as `Math`. */
export class Namespace extends Thing {
  constructor(members: Record<string, Builtin | number>) {
    super();
    this.hidden = natives(members);
  }

  get kind(): Kind {
    return "Object";
  }
}

export function natives(members: Record<string, Builtin | number>): Map<string, Value> {
  const entries = Object.entries(members);
  return new Map(entries.map(([name, member]) => [name, typeof member === "number" ? member : new Native(member)]));
}

/** One built-in for each of the space-separated names. */
export function each(names: string, make: (name: string) => Builtin): Record<string, Builtin> {
  return Object.fromEntries(names.split(" ").map((name) => [name, make(name)]));
}

/** Calls a method of a host primitive, date or namespace. `name` is always one that the library lists. */
export function hostMethod<T = Value>(op: Operation, owner: unknown, name: string, args: unknown[]): T {
  return op.host(() => Reflect.apply(Object(owner)[name], owner, args));
}
