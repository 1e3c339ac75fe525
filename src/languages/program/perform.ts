// Runs a whole program against the outside world. Its calls overlap, and their results reach it in the order issued,
// so that a replay takes the same course whatever the timing was.
import { isObject, type Json, type JsonObject, toJson } from "../../core/json.js";
import { askSchema } from "./ask-schema.js";
import { Execution, type Result } from "./execution.js";
import { payForJson } from "./library/json.js";
import { GLOBALS, method } from "./library/library.js";
import { ensure } from "./library/promises.js";
import { exported } from "./machine/export.js";
import type { Code } from "./machine/frame.js";
import type { Promised } from "./machine/jobs.js";
import type { World } from "./machine/machine.js";
import { getField, keysOf } from "./machine/members.js";
import { LimitReached, PROGRAM_LIMITS, type ProgramLimits } from "./machine/meter.js";
import { Native } from "./machine/native.js";
import { Operation } from "./machine/operation.js";
import { join, type Sources } from "./machine/sources.js";
import { type FaultKind, Thrown } from "./machine/thrown.js";
import { Dict, Failure, fromJson, mark, sourcesOf, type Value } from "./machine/values.js";
import { randomFrom } from "./random.js";

/** A user's pure function. It gets JSON, and what it returns is turned into JSON. */
// biome-ignore lint/suspicious/noExplicitAny: so that a library's function fits as it is
export type PureFunction = (...args: any[]) => unknown;

export type Answer = { value: Json } | { error: string; kind: FaultKind | "limit" };

/** `n` counts the program's calls and asks from 1, in the order issued. */
export type Outside = {
  call(n: number, tool: string, args: JsonObject, sources: Record<string, string[]>): Promise<Answer>;
  ask(n: number, question: string, data: Json | undefined, schema: JsonObject | undefined): Promise<Answer>;
  /** The time once `n` results have arrived. Without it the program has no clock. */
  clock?: (n: number) => Promise<number>;
  seed?: number;
  input?: JsonObject;
  functions?: Record<string, PureFunction>;
  limits?: Partial<ProgramLimits>;
  /** The name under which a tool's results are known as a source. */
  sourceOf?: (tool: string) => string;
};

/** `printed` has the lines of `console.log`. */
export type Performance = Result & { printed: string[] };

type Effect = { start: (n: number) => Promise<Answer>; promise: Promised; sources: Sources; line: number };

export function perform(code: Code, outside: Outside): Promise<Performance> {
  return new Performer(code, outside).run();
}

class Performer implements World {
  readonly method = method;
  readonly #outside: Outside;
  readonly #execution: Execution;
  readonly #globals = new Map<string, Value>(GLOBALS);
  readonly #effects: Effect[] = [];
  readonly #printed: string[] = [];
  readonly #random: () => number;
  #now = 0;

  constructor(code: Code, outside: Outside) {
    this.#outside = outside;
    this.#execution = new Execution(code, this, { ...PROGRAM_LIMITS, ...outside.limits });
    this.#random = randomFrom(outside.seed ?? 0);
    this.#globals.set("input", fromJson(outside.input ?? {}));
    this.#globals.set("ensure", new Native(ensure));
    this.#globals.set("ask", new Native((op, args) => this.#ask(op, args)));
    for (const [name, run] of Object.entries(outside.functions ?? {})) this.#globals.set(name, provided(name, run));
  }

  async run(): Promise<Performance> {
    const execution = this.#execution;
    const { clock } = this.#outside;
    const answers: Promise<Answer>[] = [];
    if (clock) this.#now = await clock(0);
    execution.start();
    for (let n = 0; ; n++) {
      // Calls start only now, so that a loop that issues them without end has met its limit and starts none.
      for (const { start } of execution.fault?.kind === "limit" ? [] : this.#effects.slice(answers.length)) {
        const answer = start(answers.length + 1);
        // If it fails, that is thrown below, in its turn.
        answer.catch(() => {});
        answers.push(answer);
      }
      const [effect, answer] = [this.#effects[n], await answers[n]];
      if (!effect || !answer) return { ...execution.result(), printed: this.#printed };
      if (clock && !execution.fault) this.#now = await clock(n + 1);
      execution.advance(() => this.#deliver(effect, answer));
    }
  }

  #deliver({ promise, sources, line }: Effect, answer: Answer): void {
    const { jobs } = this.#execution.machine;
    if ("value" in answer) jobs.settle(promise, mark(fromJson(answer.value), sources));
    else if (answer.kind === "limit") throw Object.assign(new LimitReached(answer.error), { line });
    else jobs.settle(promise, new Thrown(mark(new Failure("Error", answer.error), sources), answer.kind, line));
  }

  #issue(op: Operation, line: number, start: Effect["start"]): Promised {
    op.meter.call();
    const promise = op.machine.jobs.promise();
    this.#effects.push({ start, promise, sources: op.sources, line });
    return promise;
  }

  tool(op: Operation, name: string, given: Value, line: number): Value {
    const whole = op.open(given) === undefined ? new Dict() : op.as(Dict, given, `an object of arguments for ${name}`);
    const args: [string, Json][] = [];
    const sources: [string, string[]][] = [];
    for (const key of keysOf(op, whole)) {
      const one = new Operation(op.machine, sourcesOf(given));
      const json = exported(one, getField(op.machine, whole, key));
      if (json !== undefined) args.push([key, json]);
      sources.push([key, [...one.sources]]);
      op.sources = join(op.sources, one.sources);
    }
    // A result was looked up by its call's arguments.
    op.sources = join(op.sources, [this.#outside.sourceOf?.(name) ?? name]);
    return this.#issue(op, line, (n) =>
      this.#outside.call(n, name, Object.fromEntries(args), Object.fromEntries(sources)),
    );
  }

  #ask(op: Operation, [question, data, schema]: Value[]): Value {
    const [text, json, given] = [op.text(question), exported(op, data), exported(op, schema) ?? null];
    const held = given === null ? undefined : askSchema(given);
    if (held !== undefined && !isObject(held)) throw op.fail("schema", held);
    return this.#issue(op, op.machine.line, (n) => this.#outside.ask(n, text, json, held));
  }

  global(_: Operation, name: string): Value {
    return this.#globals.get(name);
  }

  now(): number {
    return this.#now;
  }

  random(): number {
    return this.#random();
  }

  print(text: string): void {
    this.#printed.push(text);
  }
}

function provided(name: string, run: PureFunction): Native {
  return new Native((op, args) => {
    const given = args.map((arg) => exported(op, arg));
    const value = op.host(() => {
      const result = run(...given);
      if (!(result instanceof Promise)) return result === undefined ? result : toJson(result);
      result.catch(() => {});
      throw new Error(`${name} returned a promise, and so is not pure. Make it a tool`);
    }, "function");
    payForJson(op, JSON.stringify(value ?? null));
    return fromJson(value);
  });
}
