import type { DoWhileStatement, ForInStatement, ForOfStatement, ForStatement, WhileStatement } from "acorn";
import { Scope } from "../machine/frame.js";
import { keysOf } from "../machine/members.js";
import { Operation } from "../machine/operation.js";
import type { Cursor } from "../machine/values.js";
import type { Builder } from "./builder.js";
import { expression } from "./expressions.js";
import { bind } from "./patterns.js";
import { exitable, statement } from "./statements.js";
import { lexicalIn } from "./variables.js";

type Loop = WhileStatement | DoWhileStatement | ForStatement | ForOfStatement | ForInStatement;

export function loop(builder: Builder, node: Loop, labels: string[]): void {
  const body = () => exitable(builder, "continue", ["", ...labels], () => statement(builder, node.body));
  if (node.type === "ForOfStatement" || node.type === "ForInStatement") {
    forEach(builder, node, body);
    return;
  }
  builder.roaming++;
  if (node.type === "DoWhileStatement") {
    const start = builder.place();
    body();
    expression(builder, node.test);
    builder.jumpIf(true, start);
  } else counted(builder, node, body);
  builder.roaming--;
}

function counted(builder: Builder, node: WhileStatement | ForStatement, body: () => void): void {
  const { init, update } = node.type === "ForStatement" ? node : { init: null, update: null };
  const declared = lexicalIn([init]);
  builder.scoped(declared, () => {
    if (init?.type === "VariableDeclaration") statement(builder, init);
    else if (init) {
      expression(builder, init);
      builder.pop();
    }
    const [start, end] = [builder.place(), builder.label()];
    if (node.test) {
      expression(builder, node.test);
      builder.jumpIf(false, end);
    }
    body();
    if (declared.length > 0) {
      // Each round has variables of its own, which is what its closures keep.
      builder.emit((frame) => {
        const { slots, parent } = frame.scope as Scope;
        frame.machine.meter.spend(slots.length >> 2);
        frame.scope = new Scope(slots.slice(), parent);
      });
    }
    if (update) {
      expression(builder, update);
      builder.pop();
    }
    builder.jump(start);
    builder.place(end);
  });
}

function forEach(builder: Builder, node: ForOfStatement | ForInStatement, body: () => void): void {
  const { left, right, type } = node;
  // The loop's variables hide outer ones here already, and have no value yet.
  builder.scoped(lexicalIn([left]), () => expression(builder, right));
  builder.emit((frame) => {
    const op = new Operation(frame.machine);
    const cursor = op.cursor(type === "ForInStatement" ? op.list(keysOf(op, frame.top)) : frame.top);
    op.change(cursor);
    frame.top = cursor;
  });
  const [start, end] = [builder.place(), builder.label()];
  builder.emit((frame) => {
    const cursor = frame.top as Cursor;
    const op = new Operation(frame.machine, cursor.sources);
    const step = op.advance(cursor);
    frame.machine.test(op.result(step.done));
    if (step.done) frame.at = end.at;
    else frame.stack.push(op.result(step.value));
  });
  if (type === "ForOfStatement" && node.await) builder.emit((frame) => frame.wait());
  builder.roaming++;
  builder.scoped(lexicalIn([left]), () => {
    const declares = left.type === "VariableDeclaration";
    for (const target of declares ? left.declarations.map(({ id }) => id) : [left]) bind(builder, target, declares);
    body();
  });
  builder.roaming--;
  builder.jump(start);
  builder.place(end);
  builder.pop();
}
