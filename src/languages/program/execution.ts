// Runs compiled code as far as it can go without the outside world, and says how it ended.
import type { Json } from "../../core/json.js";
import { clip } from "../../core/show.js";
import { exported } from "./machine/export.js";
import { Closure, type Code } from "./machine/frame.js";
import { attempt, type Settled } from "./machine/jobs.js";
import { Machine, type World } from "./machine/machine.js";
import { LimitReached, type ProgramLimits } from "./machine/meter.js";
import { Operation } from "./machine/operation.js";
import { TRUSTED } from "./machine/sources.js";
import { type FaultKind, Thrown } from "./machine/thrown.js";
import { Dict, Failure, List } from "./machine/values.js";

/** `message` may hold data from tools, and is for a user alone. `kind` and `line` hold none. */
export type Fault = { kind: FaultKind | "limit"; line: number; message: string };

export type Result = { value: Json | undefined } | { fault: Fault };

export function showFault({ message }: Fault): string {
  return clip(message, 2000).replace(/\.$/, "");
}

export class Execution {
  readonly machine: Machine;
  readonly #code: Code;
  #returned: { value: Json | undefined } | undefined;
  #fault: Fault | undefined;

  constructor(code: Code, world: World, limits: ProgramLimits) {
    this.#code = code;
    this.machine = new Machine(world, limits);
  }

  /** After a fault no more of the program runs. */
  get fault(): Fault | undefined {
    return this.#fault;
  }

  start(): void {
    const { machine } = this;
    this.advance(() => {
      machine.jobs.when(new Closure(this.#code).call(machine, [], TRUSTED), (settled) => this.#end(settled));
    });
  }

  /** Does `work`, and then every job that follows from it. */
  advance(work: () => void): void {
    if (this.#fault) return;
    try {
      work();
      this.machine.jobs.drain(() => this.#fault !== undefined);
    } catch (error) {
      // The host's stack can run out first, when the program was started from deep within it.
      const overflowed = error instanceof RangeError && error.message.includes("call stack");
      const limit = overflowed ? new LimitReached("it is nested too deeply") : error;
      if (!(limit instanceof LimitReached)) throw error;
      this.#fault = { kind: "limit", line: limit.line ?? this.machine.line, message: limit.message };
    }
  }

  /** Call it once nothing is in flight. An exception that nothing waited for fails the program, as it does in Node. */
  result(): Result {
    const [unhandled] = this.machine.jobs.unhandled;
    if (unhandled) this.advance(() => this.#end(unhandled.settled));
    if (this.#fault) return { fault: this.#fault };
    return this.#returned ?? { fault: { kind: "stalled", line: this.machine.line, message: "It waits for itself" } };
  }

  #end(settled: Settled): void {
    const op = new Operation(this.machine);
    const thrown =
      settled instanceof Thrown
        ? settled
        : attempt(() => {
            this.#returned = { value: exported(op, settled) };
            return undefined;
          });
    if (!(thrown instanceof Thrown)) return;
    const message = attempt(() => {
      const bare = op.open(thrown.value);
      const data = bare instanceof List || (bare instanceof Dict && !(bare instanceof Failure));
      return data ? JSON.stringify(exported(op, bare, { literal: true })) : op.text(bare).replace(/^Error: /, "");
    });
    const line = thrown.line ?? this.machine.line;
    this.#fault = { kind: thrown.kind, line, message: typeof message === "string" ? message : "It threw an error" };
  }
}
