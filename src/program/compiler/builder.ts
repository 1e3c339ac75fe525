// What the compiler keeps while it walks a program. It is the checker too: syntax that it cannot compile is a problem.
import type { AnyNode, CallExpression, Identifier, Node } from "acorn";
import type { Problem, ProblemCode } from "../../core/problem.js";
import { type Code, type Instruction, type Label, Scope, UNSET } from "../machine/frame.js";

export type Declared = { id: Identifier; kind: "const" | "let" | "var" };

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

type Variables = { names: Map<string, { slot: number; kind: Declared["kind"] }>; parent: Variables | undefined };

/** A region that `break` or `continue` can leave. `label` is "" where the statement needs none. */
export type Exit = { verb: "break" | "continue"; labels: string[]; to: Label };

const MOST_NESTING = 400;

export const lineOf = (node: Node) => node.loc?.start.line ?? 1;

export class Builder {
  readonly findings: Findings = { problems: [], free: [], calls: [], declared: [], methods: [], keys: new Set() };
  /** The names of the tools, as programs write them. */
  readonly tools: ReadonlySet<string>;
  code: Code = { instructions: [], lines: [], async: true };
  /** One for each region that is open here, in the order of the frame's own. */
  regions: (Exit | undefined)[] = [];
  readonly hoisted = new Set<Node>();
  /** How many loops and functions enclose this place. */
  roaming = 0;
  line = 1;
  #variables: Variables | undefined;
  #nesting = 0;

  constructor(tools: ReadonlySet<string>) {
    this.tools = tools;
  }

  problem(node: Node, message: string, code: ProblemCode = "syntax"): void {
    this.findings.problems.push({ code, line: lineOf(node), message });
  }

  /** Compiles a node, whose instructions get its line. */
  visit(node: AnyNode, compile: () => void): void {
    const outer = this.line;
    this.line = lineOf(node);
    if (++this.#nesting <= MOST_NESTING) compile();
    else this.problem(node, `This is nested more than ${MOST_NESTING} levels deep. Split it into several statements.`);
    this.#nesting--;
    this.line = outer;
  }

  emit(instruction: Instruction): void {
    this.code.instructions.push(instruction);
    this.code.lines.push(this.line);
  }

  pop(): void {
    this.emit((frame) => void frame.stack.pop());
  }

  label(): Label {
    return { at: -1 };
  }

  place(label: Label = this.label()): Label {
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
    this.emit((frame) => {
      if (Boolean(frame.tested(frame.stack.pop())) === truth) frame.at = to.at;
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

  /** Compiles `body` with these variables in scope. */
  scoped(declared: Declared[], body: () => void, { leaves = true } = {}): void {
    if (declared.length === 0) {
      body();
      return;
    }
    const names: Variables["names"] = new Map();
    for (const { id, kind } of declared) {
      if (!names.has(id.name)) names.set(id.name, { slot: names.size, kind });
      this.findings.declared.push(id);
    }
    const slots = [...names.values()].map(({ kind }) => (kind === "var" ? undefined : UNSET));
    this.emit((frame) => {
      frame.machine.meter.spend(slots.length >> 2);
      frame.scope = new Scope(slots.slice(), frame.scope);
    });
    this.#variables = { names, parent: this.#variables };
    body();
    this.#variables = this.#variables.parent;
    if (!leaves) return;
    this.emit((frame) => {
      frame.scope = frame.scope?.parent;
    });
  }

  resolve(name: string): { hops: number; slot: number; kind: Declared["kind"] } | undefined {
    for (let at = this.#variables, hops = 0; at; at = at.parent, hops++) {
      const variable = at.names.get(name);
      if (variable) return { hops, ...variable };
    }
    return undefined;
  }
}
