// A statement leaves the stack as it found it.
import type { AnyNode, BreakStatement, ContinueStatement, SwitchStatement, TryStatement } from "acorn";
import { BINARY } from "../machine/operators.js";
import { Thrown } from "../machine/thrown.js";
import { type Builder, type Declared, type Exit, lineOf } from "./builder.js";
import { branch, expression } from "./expressions.js";
import { closure } from "./functions.js";
import { constant } from "./literals.js";
import { loop } from "./loops.js";
import { bind } from "./patterns.js";
import { unsupported } from "./unsupported.js";
import { lexicalIn, namesIn, store } from "./variables.js";

/** `labels` are those that stand right before it. */
export function statement(builder: Builder, node: AnyNode, labels: string[] = []): void {
  builder.visit(node, () => {
    switch (node.type) {
      case "EmptyStatement":
        return;
      case "FunctionDeclaration":
        if (!builder.hoisted.has(node)) builder.problem(node, "Put braces around this function's declaration.");
        return;
      case "ExpressionStatement":
        expression(builder, node.expression);
        return builder.pop();
      case "VariableDeclaration":
        for (const { id, init } of node.declarations) {
          if (init) expression(builder, init);
          else if (node.kind === "var") continue;
          else constant(builder, undefined);
          bind(builder, id, true);
        }
        return;
      case "BlockStatement":
        return builder.scoped(lexicalIn(node.body), () => {
          hoist(builder, node.body);
          for (const inner of node.body) statement(builder, inner);
        });
      case "IfStatement":
        expression(builder, node.test);
        return branch(
          builder,
          () => statement(builder, node.consequent),
          () => node.alternate && statement(builder, node.alternate),
        );
      case "WhileStatement":
      case "DoWhileStatement":
      case "ForStatement":
      case "ForOfStatement":
      case "ForInStatement":
        return exitable(builder, "break", [""], () => loop(builder, node, labels));
      case "SwitchStatement":
        return exitable(builder, "break", [""], () => switchStatement(builder, node));
      case "LabeledStatement": {
        const { name } = node.label;
        return exitable(builder, "break", [name], () => statement(builder, node.body, [...labels, name]));
      }
      case "BreakStatement":
      case "ContinueStatement":
        return leave(builder, node);
      case "ReturnStatement":
        if (node.argument) expression(builder, node.argument);
        else constant(builder, undefined);
        return builder.take((frame, value) => {
          frame.machine.line = lineOf(node);
          frame.end(value);
        });
      case "ThrowStatement":
        expression(builder, node.argument);
        return builder.emit((frame) => frame.raise(new Thrown(frame.stack.pop(), "thrown")));
      case "TryStatement":
        return tryStatement(builder, node);
      default:
        return unsupported(builder, node);
    }
  });
}

/** A block's functions exist from its start. */
export function hoist(builder: Builder, statements: readonly AnyNode[]): void {
  for (const node of statements) {
    if (node.type !== "FunctionDeclaration" || !node.id) continue;
    const { id } = node;
    builder.hoisted.add(node);
    builder.visit(node, () => {
      closure(builder, node);
      store(builder, id, true);
    });
  }
}

export function exitable(builder: Builder, verb: Exit["verb"], labels: string[], body: () => void): void {
  builder.region(body, { exit: { verb, labels, to: builder.label() } });
}

function leave(builder: Builder, { type, label }: BreakStatement | ContinueStatement): void {
  const verb = type === "BreakStatement" ? "break" : "continue";
  const depth = builder.regions.findLastIndex((exit) => exit?.verb === verb && exit.labels.includes(label?.name ?? ""));
  // The parser has made sure that there is one.
  const { to } = builder.regions[depth] as Exit;
  builder.emit((frame) =>
    frame.unwind(depth, () => {
      frame.at = to.at;
    }),
  );
}

function switchStatement(builder: Builder, { discriminant, cases }: SwitchStatement): void {
  const statements = cases.flatMap(({ consequent }) => consequent);
  const arms = cases.map((arm) => ({ ...arm, label: builder.label() }));
  const end = builder.label();
  expression(builder, discriminant);
  builder.scoped(lexicalIn(statements), () => {
    hoist(builder, statements);
    for (const { test, label } of arms) {
      if (!test) continue;
      expression(builder, test);
      builder.emit(({ stack, machine }) => void stack.push(BINARY["==="](machine, stack.pop(), stack.at(-1))));
      builder.jumpIf(true, label);
    }
    builder.jump(arms.find(({ test }) => !test)?.label ?? end);
    for (const { consequent, label } of arms) {
      builder.place(label);
      for (const inner of consequent) statement(builder, inner);
    }
    builder.place(end);
  });
  builder.pop();
}

function tryStatement(builder: Builder, node: TryStatement): void {
  const { finalizer: block } = node;
  if (!block) {
    tryCatch(builder, node);
    return;
  }
  const finalizer = builder.label();
  builder.region(() => tryCatch(builder, node), { finalizer });
  // Whoever jumps to the label has entered this region already, and left in it the way to carry on.
  builder.region(() => {
    builder.place(finalizer);
    statement(builder, block);
  }, {});
}

function tryCatch(builder: Builder, { block, handler: clause }: TryStatement): void {
  if (!clause) {
    statement(builder, block);
    return;
  }
  const [handler, end] = [builder.label(), builder.label()];
  builder.region(() => statement(builder, block), { handler });
  builder.jump(end);
  builder.place(handler);
  const declared = namesIn(clause.param).map((id): Declared => ({ id, kind: "let" }));
  builder.scoped(declared, () => {
    if (clause.param) bind(builder, clause.param, true);
    else builder.pop();
    statement(builder, clause.body);
  });
  builder.place(end);
}
