import { Jobs } from "./jobs.js";
import { Meter, type ProgramLimits } from "./meter.js";
import type { Operation } from "./operation.js";
import { join, type Sources, TRUSTED } from "./sources.js";
import { isMarked, type Thing, type Value } from "./values.js";

/** All that a running program can reach. */
export type World = {
  /** The value of a name that the program does not declare. */
  global(op: Operation, name: string): Value;
  /** A built-in method of a kind of thing, or of a `typeof`. */
  method(kind: string, name: string): Value;
  tool(op: Operation, name: string, args: Value, line: number): Value;
  now(op: Operation): number;
  random(op: Operation): number;
  print(text: string): void;
};

/** The state of one run of a program or an expression. */
export class Machine {
  readonly world: World;
  readonly meter: Meter;
  readonly jobs: Jobs;
  /** The sources of the conditions that branches have tested: see `Operation.deciding`. */
  tested: Sources = TRUSTED;
  /** The line of the latest call or `return`, for faults that surface in a later job. */
  line = 1;
  /** What long ids became when they were turned from text into numbers. These may not leave the program. */
  rounded: Set<number> | undefined;
  frozen: WeakSet<Thing> | undefined;

  constructor(world: World, limits: ProgramLimits) {
    this.world = world;
    this.meter = new Meter(limits);
    this.jobs = new Jobs(this.meter);
  }

  /** A value that decides a branch. Its sources do not pass to what the branch chooses. */
  test(value: Value): unknown {
    if (!isMarked(value)) return value;
    if (this.tested !== value.sources) this.tested = join(this.tested, value.sources);
    return value.inner;
  }
}
