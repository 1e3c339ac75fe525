// What the compiler keeps while it walks a program. It is the checker too: syntax that it cannot compile is a problem.
import type { AnyNode, CallExpression, Identifier, Node } from "acorn";
import type { Problem, ProblemCode } from "../../../core/problem.js";
import { type Code, type Frame, type Instruction, type Label, Scope, UNSET } from "../machine/frame.js";
import type { Machine } from "../machine/machine.js";
import type { Value } from "../machine/values.js";
import type { ValueChecks } from "./value-checks.js";

export type Declared = { id: Identifier; kind: "const" | "let" | "var"; init?: AnyNode | null };

/** A use of a name that the program does not declare, with the properties that follow it: `Math.max`. */
export type FreeUse = { path: string[]; line: number; call?: CallExpression };

export type ToolCall = {
  tool: string;
  node: CallExpression;
  line: number;
  /** Whether it is in a loop or a function, so that its place in the text says nothing of when it runs. */
  roams: boolean;
};

export type Findings = {
  problems: Problem[];
  free: FreeUse[];
  calls: ToolCall[];
  declared: Identifier[];
  /** Calls of a method on a value, such as `xs.map(…)`. */
  methods: { name: string; line: number }[];
  /** Names that the program may give to a property of its own. */
  keys: Set<string>;
};

type Variable = Omit<Declared, "id"> & { slot: number };

type Variables = { names: Map<string, Variable>; parent: Variables | undefined };

/** A region that `break` or `continue` can leave. `label` is "" where the statement needs none. */
export type Exit = { verb: "break" | "continue"; labels: string[]; to: Label };

/** Works out a value. `pops` says that it takes something from the stack. */
export type Operand = { evaluate: (frame: Frame) => Value; steps: number; pops: boolean };

const TOP: Operand = { evaluate: (frame) => frame.stack.pop(), steps: 0, pops: true };

const MAX_NESTING = 400;

export const lineOf = (node: Node) => node.loc?.start.line ?? 1;

export class Builder {
  readonly findings: Findings = { problems: [], free: [], calls: [], declared: [], methods: [], keys: new Set() };
  /** The names of the tools, as programs write them. */
  readonly tools: ReadonlySet<string>;
  readonly strict: ValueChecks | undefined;
  /** Whether it compiles statements, and not one expression. */
  isProgram = false;
  code: Code = { instructions: [], lines: [], steps: [], async: true, arity: 0 };
  /** One for each region that is open here, in the order of the frame's own. */
  regions: (Exit | undefined)[] = [];
  readonly hoisted = new Set<Node>();
  /** How many loops and functions enclose this place. */
  roaming = 0;
  line = 1;
  #variables: Variables | undefined;
  #nesting = 0;
  /** The latest instructions, as far back as each only leaves a value and no jump lands between them. */
  #fusable: (Operand & { line: number })[] = [];

  constructor(tools: ReadonlySet<string>, strict?: ValueChecks) {
    this.tools = tools;
    this.strict = strict;
  }

  problem(node: Node, message: string, code: ProblemCode = "syntax"): void {
    this.findings.problems.push({ code, line: lineOf(node), message });
  }

  /** Compiles a node, whose instructions get its line. */
  visit(node: AnyNode, compile: () => void): void {
    const outer = this.line;
    this.line = lineOf(node);
    if (++this.#nesting <= MAX_NESTING) compile();
    else this.problem(node, `This is nested more than ${MAX_NESTING} levels deep. Split it into several statements.`);
    this.#nesting--;
    this.line = outer;
  }

  emit(instruction: Instruction, operands: Operand[] = []): void {
    this.#fusable = [];
    this.#append(instruction, operands);
  }

  #append(instruction: Instruction, operands: Operand[]): number {
    const steps = operands.reduce((sum, operand) => sum + operand.steps, 1);
    this.code.instructions.push(instruction);
    this.code.lines.push(this.line);
    this.code.steps.push(steps);
    return steps;
  }

  /** Emits an instruction that leaves one value, and that the next may take over as its operand. */
  value(evaluate: Operand["evaluate"], operands: Operand[] = []): void {
    const pops = operands.some((operand) => operand.pops);
    // The instructions before it must have left their values by then.
    if (pops) this.#fusable = [];
    const steps = this.#append((frame) => void frame.stack.push(evaluate(frame)), operands);
    this.#fusable.push({ evaluate, steps, line: this.line, pops });
  }

  /**
   * The value on top, for the instruction about to be emitted. The instruction that would have left it there is taken
   * back where it can be, so that `a.b * 2` is one instruction and never touches the stack.
   */
  operand(): Operand {
    const last = this.#fusable.at(-1);
    if (last?.line !== this.line) return TOP;
    for (const list of [this.#fusable, this.code.instructions, this.code.lines, this.code.steps]) list.pop();
    return last;
  }

  /** Replaces the value on top with what `apply` makes of it. */
  unary(apply: (machine: Machine, value: Value) => Value): void {
    const operand = this.operand();
    const { evaluate } = operand;
    this.value((frame) => apply(frame.machine, evaluate(frame)), [operand]);
  }

  /** Replaces the two values on top with what `apply` makes of them. */
  binary(apply: (machine: Machine, left: Value, right: Value) => Value): void {
    const right = this.operand();
    const left = right.pops ? TOP : this.operand();
    const [first, second] = [left.evaluate, right.evaluate];
    const inOrder = (frame: Frame) => apply(frame.machine, first(frame), second(frame));
    const topFirst = (frame: Frame) => {
      const value = second(frame);
      return apply(frame.machine, frame.stack.pop(), value);
    };
    this.value(right.pops ? topFirst : inOrder, [left, right]);
  }

  /** Takes the value on top, and does something with it. */
  take(use: (frame: Frame, value: Value) => void): void {
    const operand = this.operand();
    const { evaluate } = operand;
    this.emit((frame) => use(frame, evaluate(frame)), [operand]);
  }

  pop(): void {
    this.take(() => {});
  }

  /** Compiles `body` into code of its own. */
  separately(code: Code, body: () => void): void {
    const outer = [this.code, this.regions] as const;
    [this.code, this.regions, this.#fusable] = [code, [], []];
    body();
    [this.code, this.regions] = outer;
  }

  label(): Label {
    return { at: -1 };
  }

  place(label: Label = this.label()): Label {
    this.#fusable = [];
    label.at = this.code.instructions.length;
    return label;
  }

  jump(to: Label): void {
    this.emit((frame) => {
      frame.at = to.at;
    });
  }

  /** Takes the value on top, and jumps if its truth is `truth`. */
  jumpIf(truth: boolean, to: Label): void {
    this.take((frame, value) => {
      if (Boolean(frame.machine.test(value)) === truth) frame.at = to.at;
    });
  }

  /** Compiles `body` as a region of the frame. */
  region(body: () => void, { exit, handler, finalizer }: { exit?: Exit; handler?: Label; finalizer?: Label }): void {
    this.emit((frame) => void frame.enter(handler, finalizer));
    this.regions.push(exit);
    body();
    this.regions.pop();
    this.emit((frame) => frame.leave());
    if (exit) this.place(exit.to);
  }

  /** Compiles `body` with these variables in scope. The first `given` of them start as the function's arguments. */
  scoped(declared: Declared[], body: () => void, { leaves = true, given = 0 } = {}): void {
    if (declared.length === 0) {
      body();
      return;
    }
    const names: Variables["names"] = new Map();
    for (const { id, kind, init } of declared) {
      if (!names.has(id.name)) names.set(id.name, { slot: names.size, kind, init });
      this.findings.declared.push(id);
    }
    const slots = [...names.values()].map(({ kind }) => (kind === "var" ? undefined : UNSET));
    this.emit((frame) => {
      const values: Scope["slots"] = new Array(slots.length);
      for (let n = 0; n < slots.length; n++) values[n] = n < given ? frame.argument(n) : slots[n];
      frame.machine.meter.spend(slots.length >> 2);
      frame.scope = new Scope(values, frame.scope);
    });
    this.#variables = { names, parent: this.#variables };
    body();
    this.#variables = this.#variables.parent;
    if (!leaves) return;
    this.emit((frame) => {
      frame.scope = frame.scope?.parent;
    });
  }

  resolve(name: string): (Variable & { hops: number }) | undefined {
    for (let at = this.#variables, hops = 0; at; at = at.parent, hops++) {
      const variable = at.names.get(name);
      if (variable) return { hops, ...variable };
    }
    return undefined;
  }
}
