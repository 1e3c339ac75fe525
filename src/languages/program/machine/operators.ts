import type { BinaryOperator } from "acorn";
import type { Machine } from "./machine.js";
import { hasOwn } from "./members.js";
import { BYTES } from "./meter.js";
import { Constructor } from "./native.js";
import { Operation } from "./operation.js";
import { join, TRUSTED } from "./sources.js";
import { innerOf, isMarked, Marked, type Primitive, Rope, sourcesOf, Thing, type Value } from "./values.js";

export type Operator = (machine: Machine, left: Value, right: Value) => Value;

/** Shorter strings are paid for as they are made. */
const LEAST_ROPE = 256;

/** An operator with a short way for two numbers. */
function onNumbers(apply: (a: number, b: number) => Primitive, otherwise: Operator): Operator {
  return (machine, left, right) => {
    if (typeof left === "number" && typeof right === "number") return apply(left, right);
    let a = left;
    let b = right;
    let sources = TRUSTED;
    if (isMarked(a)) {
      sources = a.sources;
      a = a.inner;
    }
    if (isMarked(b)) {
      sources = join(sources, b.sources);
      b = b.inner;
    }
    return typeof a === "number" && typeof b === "number"
      ? new Marked(apply(a, b), sources)
      : otherwise(machine, left, right);
  };
}

/** An operator that the host can apply once both sides are primitives. */
function onPrimitives(apply: (a: number, b: number) => Primitive): Operator {
  return onNumbers(apply, (machine, left, right) => {
    const op = new Operation(machine);
    return op.result(apply(op.comparable(left) as number, op.comparable(right) as number));
  });
}

function add(machine: Machine, left: Value, right: Value): Value {
  const op = new Operation(machine);
  const [a, b] = [unread(op, left), unread(op, right)];
  return op.result(typeof a === "string" || typeof b === "string" ? glue(op, `${a}`, `${b}`) : Number(a) + Number(b));
}

/** Joins two values as text, as a template does. */
export function concatenate(machine: Machine, left: Value, right: Value): Value {
  const op = new Operation(machine);
  return op.result(glue(op, `${unread(op, left)}`, `${unread(op, right)}`));
}

/** A side of `+`, which does not read a rope and so need not pay for it. */
function unread(op: Operation, value: Value): Primitive {
  const inner = innerOf(value);
  op.sources = join(op.sources, sourcesOf(value));
  return inner instanceof Rope ? inner.text : op.primitive(inner);
}

function glue(op: Operation, a: string, b: string): Value {
  const length = a.length + b.length;
  op.meter.fitText(length);
  op.meter.allocate(length < LEAST_ROPE ? BYTES.text + length : 2 * BYTES.text);
  return length < LEAST_ROPE ? a + b : new Rope(a + b);
}

export function same(op: Operation, left: Value, right: Value): boolean {
  const a = op.open(left);
  const b = op.open(right);
  if (typeof a === "string" && typeof b === "string" && a.length === b.length) op.meter.spend(a.length >> 4);
  return a === b;
}

function alike(op: Operation, left: Value, right: Value): boolean {
  const [a, b] = [op.open(left) ?? null, op.open(right) ?? null];
  if (a === null || b === null || (a instanceof Thing && b instanceof Thing)) return a === b;
  // biome-ignore lint/suspicious/noDoubleEquals: this is the program's own ==
  return op.comparable(op.primitive(a)) == op.comparable(op.primitive(b));
}

function test(holds: (op: Operation, left: Value, right: Value) => boolean): Operator {
  return (machine, left, right) => {
    const op = new Operation(machine);
    return op.result(holds(op, left, right));
  };
}

export const BINARY: Record<BinaryOperator, Operator> = {
  "+": onNumbers((a, b) => a + b, add),
  "-": onPrimitives((a, b) => a - b),
  "*": onPrimitives((a, b) => a * b),
  "/": onPrimitives((a, b) => a / b),
  "%": onPrimitives((a, b) => a % b),
  "**": onPrimitives((a, b) => a ** b),
  "<": onPrimitives((a, b) => a < b),
  ">": onPrimitives((a, b) => a > b),
  "<=": onPrimitives((a, b) => a <= b),
  ">=": onPrimitives((a, b) => a >= b),
  "&": onPrimitives((a, b) => a & b),
  "|": onPrimitives((a, b) => a | b),
  "^": onPrimitives((a, b) => a ^ b),
  "<<": onPrimitives((a, b) => a << b),
  ">>": onPrimitives((a, b) => a >> b),
  ">>>": onPrimitives((a, b) => a >>> b),
  "===": test(same),
  "!==": test((op, a, b) => !same(op, a, b)),
  "==": test(alike),
  "!=": test((op, a, b) => !alike(op, a, b)),
  in: test((op, key, object) => hasOwn(op, op.as(Thing, object, 'an object after "in"'), key)),
  instanceof: test((op, value, type) => {
    const bare = op.open(value);
    const { made } = op.as(Constructor, type, 'a built-in class after "instanceof"');
    return bare instanceof Thing && made(bare);
  }),
};
