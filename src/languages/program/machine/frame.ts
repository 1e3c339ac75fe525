// A function is a flat list of instructions over a stack, so that `await` can stop it anywhere and carry on later.
import type { Promised, Settled } from "./jobs.js";
import type { Machine } from "./machine.js";
import { BYTES, LimitReached, type Meter } from "./meter.js";
import { type Sources, TRUSTED } from "./sources.js";
import { Thrown } from "./thrown.js";
import { Callable, mark, type Value } from "./values.js";

export type Instruction = (frame: Frame) => void;

/** A place in the instructions. The compiler fills it in when it gets there. */
export type Label = { at: number };

export type Code = {
  instructions: Instruction[];
  /** The line of each instruction. */
  lines: number[];
  /** What each instruction counts as. */
  steps: number[];
  async: boolean;
  /** How many arguments it reads. */
  arity: number;
  /** The whole function, where it has plain parameters and one instruction gives its result. */
  direct?: (context: Context) => Value;
};

/** What a variable holds before its declaration has run. */
export const UNSET = Symbol("unset");

export class Scope {
  declare readonly slots: (Value | typeof UNSET)[];
  declare readonly parent: Scope | undefined;
  #paid = false;

  constructor(slots: (Value | typeof UNSET)[], parent: Scope | undefined) {
    this.slots = slots;
    this.parent = parent;
  }

  up(hops: number): Scope {
    let scope: Scope = this;
    for (let n = 0; n < hops; n++) scope = scope.parent as Scope;
    return scope;
  }

  /** Pays for the variables, which a closure or a waiting function now keeps alive. */
  retain(meter: Meter): void {
    for (let scope: Scope | undefined = this; scope && !scope.#paid; scope = scope.parent) {
      scope.#paid = true;
      meter.allocate(BYTES.thing + BYTES.mark * scope.slots.length);
    }
  }
}

/** A region that `break`, `continue`, `return` or an exception may leave, with what to restore on the way out. */
type Region = {
  scope: Scope | undefined;
  height: number;
  handler: Label | undefined;
  finalizer: Label | undefined;
  /** For a `finally` block that is running: the way out that it held up. */
  advance?: () => void;
};

/** What an instruction needs to work out a value, if it takes nothing from the stack. */
export type Context = { readonly machine: Machine; readonly scope: Scope | undefined };

export class Frame {
  readonly machine: Machine;
  readonly args: Value[];
  /** The sources of the number of arguments. */
  readonly sources: Sources;
  readonly stack: Value[] = [];
  scope: Scope | undefined;
  at = 0;
  readonly #code: Code;
  #regions: Region[] | undefined;
  #state: "running" | "waiting" | "ended" = "running";
  #result: Settled;

  constructor(machine: Machine, code: Code, scope: Scope | undefined, args: Value[], sources: Sources) {
    this.machine = machine;
    this.#code = code;
    this.scope = scope;
    this.args = args;
    this.sources = sources;
  }

  get top(): Value {
    return this.stack[this.stack.length - 1];
  }

  set top(value: Value) {
    this.stack[this.stack.length - 1] = value;
  }

  argument(n: number): Value {
    return n < this.args.length ? this.args[n] : mark(undefined, this.sources);
  }

  enter(handler?: Label, finalizer?: Label): Region {
    const region = { scope: this.scope, height: this.stack.length, handler, finalizer };
    this.machine.meter.spend(5);
    this.#regions ??= [];
    this.#regions.push(region);
    return region;
  }

  /** Leaves the innermost region at its end. */
  leave(): void {
    this.#regions?.pop()?.advance?.();
  }

  /** Leaves regions until `depth` are left, by way of their `finally` blocks, and then calls `arrive`. */
  unwind(depth: number, arrive: () => void): void {
    while (this.#regions && this.#regions.length > depth) {
      const { scope, height, finalizer } = this.#regions.pop() as Region;
      this.scope = scope;
      this.stack.length = height;
      if (!finalizer) continue;
      this.enter().advance = () => this.unwind(depth, arrive);
      this.at = finalizer.at;
      return;
    }
    arrive();
  }

  end(result: Settled): void {
    if (this.#regions?.length) {
      this.unwind(0, () => this.end(result));
      return;
    }
    this.#result = result;
    this.#state = "ended";
  }

  raise(thrown: Thrown): void {
    this.machine.meter.spend(300);
    thrown.line ??= this.#code.lines[this.at - 1];
    const depth = this.#regions?.findLastIndex(({ handler }) => handler) ?? -1;
    const handler = this.#regions?.[depth]?.handler;
    if (!handler) {
      this.end(thrown);
      return;
    }
    this.unwind(depth, () => {
      this.stack.push(thrown.value);
      this.at = handler.at;
    });
  }

  /** Stops until the value on top has settled. */
  wait(): void {
    this.#state = "waiting";
  }

  /** Runs a function that is not `async`. */
  run(): Value {
    this.#advance();
    if (this.#result instanceof Thrown) throw this.#result;
    return this.#result;
  }

  /** Runs an `async` function up to its next `await`. */
  resume(promise: Promised): void {
    const { jobs, meter } = this.machine;
    this.#advance();
    if (this.#state === "ended") {
      jobs.settle(promise, this.#result);
      return;
    }
    this.scope?.retain(meter);
    meter.allocate(BYTES.mark * (this.stack.length + this.args.length + (this.#regions?.length ?? 0)));
    jobs.when(this.stack.pop(), (settled) => {
      this.#state = "running";
      if (settled instanceof Thrown) this.raise(settled);
      else this.stack.push(settled);
      this.resume(promise);
    });
  }

  #advance(): void {
    const { meter } = this.machine;
    const { instructions, lines, steps } = this.#code;
    meter.enter();
    while (this.#state === "running") {
      try {
        do {
          meter.spend(steps[this.at] as number);
          (instructions[this.at++] as Instruction)(this);
        } while (this.#state === "running");
      } catch (error) {
        if (error instanceof LimitReached) error.line ??= lines[Math.max(0, this.at - 1)];
        if (!(error instanceof Thrown)) throw error;
        this.raise(error);
      }
    }
    meter.leave();
  }
}

/** A function of the program's own. */
export class Closure extends Callable {
  readonly #code: Code;
  readonly #scope: Scope | undefined;

  constructor(code: Code, scope?: Scope) {
    super();
    this.#code = code;
    this.#scope = scope;
  }

  override get arity(): number {
    return this.#code.arity;
  }

  call(machine: Machine, args: Value[], sources: Sources): Value {
    const { direct, arity, lines, steps } = this.#code;
    if (direct && args.length >= arity) {
      try {
        machine.meter.spend(steps[1] as number);
        const value = direct({ machine, scope: new Scope(args, this.#scope) });
        return sources === TRUSTED ? value : mark(value, sources);
      } catch (error) {
        if (error instanceof Thrown || error instanceof LimitReached) error.line ??= lines[1];
        throw error;
      }
    }
    const frame = new Frame(machine, this.#code, this.#scope, args, sources);
    machine.meter.spend(4);
    if (!this.#code.async) return mark(frame.run(), sources);
    const promise = machine.jobs.promise();
    frame.resume(promise);
    return mark(promise, sources);
  }
}
