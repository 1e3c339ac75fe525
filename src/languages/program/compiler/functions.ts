import type { AnyNode, Function as FunctionNode, Pattern } from "acorn";
import { Closure, type Code } from "../machine/frame.js";
import { BYTES } from "../machine/meter.js";
import { Operation } from "../machine/operation.js";
import type { Builder, Declared } from "./builder.js";
import { expression } from "./expressions.js";
import { constant } from "./literals.js";
import { bind } from "./patterns.js";
import { hoist, statement } from "./statements.js";
import { lexicalIn, namesIn, store, varsIn } from "./variables.js";

/** Leaves a new function on the stack. */
export function closure(builder: Builder, node: FunctionNode): void {
  if (node.generator) builder.problem(node, "Generators are not supported. Return an array.");
  const self = node.type === "FunctionExpression" ? node.id : undefined;
  builder.scoped(self ? [{ id: self, kind: "const" }] : [], () => {
    const arity = node.params.at(-1)?.type === "RestElement" ? Infinity : node.params.length;
    const code: Code = { instructions: [], lines: [], steps: [], async: node.async, arity };
    builder.roaming++;
    builder.separately(code, () =>
      functionBody(builder, node.params, node.body.type === "BlockStatement" ? node.body.body : node.body),
    );
    builder.roaming--;
    builder.emit(({ stack, scope, machine }) => {
      machine.meter.allocate(BYTES.thing);
      scope?.retain(machine.meter);
      stack.push(new Closure(code, scope));
    });
    if (!self) return;
    builder.emit((frame) => void frame.stack.push(frame.top));
    store(builder, self, true);
  });
}

/** Compiles a function, or a whole program, into `builder.code`. */
export function functionBody(builder: Builder, params: Pattern[], body: AnyNode[] | AnyNode): void {
  const statements = Array.isArray(body) ? body : [];
  const named = params.flatMap(namesIn).map((id): Declared => ({ id, kind: "let" }));
  // Most functions have only plain names for parameters, which need no instructions.
  const plain =
    params.every(({ type }) => type === "Identifier") && new Set(named.map(({ id }) => id.name)).size === params.length;
  const compile = () => {
    for (const [n, param] of plain ? [] : params.entries()) parameter(builder, param, n);
    if (!Array.isArray(body)) expression(builder, body);
    hoist(builder, statements);
    for (const node of statements) statement(builder, node);
    if (Array.isArray(body)) constant(builder, undefined);
    const result = builder.operand();
    // A callback such as `(one) => one.total > 0` then runs with no frame. Its scope's instruction is the only other.
    const whole =
      plain &&
      params.length > 0 &&
      !builder.code.async &&
      !Array.isArray(body) &&
      builder.code.instructions.length === 1;
    if (whole && !result.pops) builder.code.direct = result.evaluate as Code["direct"];
    builder.emit((frame) => frame.end(result.evaluate(frame)), [result]);
  };
  builder.scoped([...named, ...varsIn(statements), ...lexicalIn(statements)], compile, {
    leaves: false,
    given: plain ? params.length : 0,
  });
}

function parameter(builder: Builder, param: Pattern, n: number): void {
  if (param.type === "RestElement") {
    builder.emit(({ stack, args, sources, machine }) => {
      const op = new Operation(machine, sources);
      const rest = op.list([]);
      for (const arg of args.slice(n)) op.push(rest.items, arg);
      stack.push(op.result(rest));
    });
  } else {
    builder.emit((frame) => void frame.stack.push(frame.argument(n)));
  }
  bind(builder, param.type === "RestElement" ? param.argument : param, true);
}
