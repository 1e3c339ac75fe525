import { Jobs } from "./jobs.js";
import { Meter, type ProgramLimits } from "./meter.js";
import type { Operation } from "./operation.js";
import { type Sources, TRUSTED } from "./sources.js";
import type { Value } from "./values.js";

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
  /** The sources of the conditions that branches have tested: see `Operation.decide`. */
  tested: Sources = TRUSTED;
  /** The line of the latest call or `return`, for faults that surface in a later job. */
  line = 1;

  constructor(world: World, limits: ProgramLimits) {
    this.world = world;
    this.meter = new Meter(limits);
    this.jobs = new Jobs(this.meter);
  }
}
