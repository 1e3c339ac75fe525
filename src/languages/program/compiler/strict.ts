// The checks of a rule: a missing value, or one that is no number, must not make it true or false.
import type { AnyNode, BinaryOperator, CallExpression, NewExpression } from "acorn";
import type { ExpressionError } from "../expression-error.js";
import { GLOBALS } from "../library/library.js";
import { describe } from "../machine/operation.js";
import { BINARY, type Operator } from "../machine/operators.js";
import { innerOf, List, Moment, Rope, type Value } from "../machine/values.js";
import type { Builder } from "./builder.js";
import { EQUALITY, isAbsenceLiteral, ORDERING, ValueChecks } from "./value-checks.js";
import { freePath } from "./variables.js";

/** Built-ins whose job is to say what a value is. */
const TYPE_TESTS = /^(Boolean|isNaN|Array\.isArray|Number\.is\w+)$/;

export class StrictChecks extends ValueChecks {
  checkValue(builder: Builder, node: AnyNode): void {
    const isDoubtful = isAbsenceLiteral(node) ? undefined : this.#doubtAbout(builder, node);
    if (!isDoubtful) return;
    builder.unary((_, value) => {
      if (!isDoubtful(value)) return value;
      throw this.doubt(node, innerOf(value) instanceof List ? "holds a missing value" : "is missing");
    });
  }

  operator(name: BinaryOperator, node: AnyNode, left: AnyNode, right: AnyNode): Operator {
    const apply = BINARY[name];
    if (name === "instanceof") return apply;
    if (EQUALITY.has(name) && (isAbsenceLiteral(left) || isAbsenceLiteral(right))) return apply;
    return (machine, a, b) => {
      const operands: [Operand, Operand] = [
        { node: left, value: plain(a) },
        { node: right, value: plain(b) },
      ];
      if (EQUALITY.has(name)) this.#checkEquality(operands);
      else if (ORDERING.has(name)) this.#checkOrdering(operands);
      else if (name === "+" || name === "in") for (const operand of operands) this.#checkPresent(operand);
      else for (const operand of operands) this.#checkArithmetic(operand);
      const result = apply(machine, a, b);
      if (Number.isNaN(innerOf(result))) throw this.doubt(node, "is not a number");
      return result;
    };
  }

  #checkEquality(operands: [Operand, Operand]): void {
    const [left, right] = operands;
    if (isMissing(left.value) && isMissing(right.value)) {
      throw this.doubt(left.node, `and \`${this.textOf(right.node)}\` are both missing`);
    }
    for (const operand of operands) if (!isMissing(operand.value)) this.#checkPresent(operand);
  }

  #checkOrdering(operands: [Operand, Operand]): void {
    for (const operand of operands) this.#checkPresent(operand);
    if (operands.every(({ value }) => typeof value === "string" && Number.isNaN(Number(value)))) return;
    const odd = operands.find(({ value }) => typeof value !== "number" && !(value instanceof Moment));
    if (odd) throw this.#notANumber(odd);
  }

  #checkArithmetic(operand: Operand): void {
    this.#checkPresent(operand);
    const { value } = operand;
    const isNumeric =
      typeof value === "string"
        ? value.trim() !== "" && !Number.isNaN(Number(value))
        : typeof value !== "object" || value instanceof Moment;
    if (!isNumeric) throw this.#notANumber(operand);
  }

  #checkPresent({ node, value }: Operand): void {
    if (isMissing(value)) throw this.doubt(node, "is missing");
    if (Number.isNaN(value)) throw this.doubt(node, "is not a number");
    if (value instanceof Moment && Number.isNaN(value.date.getTime())) throw this.doubt(node, "is not a valid date");
  }

  /** Which values of `node` are in doubt, going by what is done with it. */
  #doubtAbout(builder: Builder, node: AnyNode): ((value: Value) => boolean) | undefined {
    if (readsInput(builder, node) && !this.#isTested(builder, node)) return isMissing;
    const parent = this.parentOf(node);
    switch (parent?.type) {
      case "TemplateLiteral":
        return isMissing;
      case "MemberExpression":
        return parent.property === node ? isMissing : undefined;
      case "CallExpression":
      case "NewExpression":
        return parent.callee === node ? undefined : doubtfulArgument(builder, parent);
      case "SpreadElement": {
        const call = this.parentOf(parent);
        const isDoubtful = call?.type === "CallExpression" ? doubtfulArgument(builder, call) : undefined;
        return isDoubtful && ((list) => itemsOf(list).some(isDoubtful));
      }
      default:
        return undefined;
    }
  }

  /** Whether the expression only asks if `node` is there, or true. */
  #isTested(builder: Builder, node: AnyNode): boolean {
    const parent = this.parentOf(node);
    switch (parent?.type) {
      case "IfStatement":
      case "ReturnStatement":
      case "ArrowFunctionExpression":
        return true;
      case "UnaryExpression":
        return parent.operator === "!" || parent.operator === "typeof";
      case "LogicalExpression":
        return parent.left === node && parent.operator !== "&&" ? true : this.#isTested(builder, parent);
      case "ConditionalExpression":
        return parent.test === node || this.#isTested(builder, parent);
      case "BinaryExpression":
        return EQUALITY.has(parent.operator) && (isAbsenceLiteral(parent.left) || isAbsenceLiteral(parent.right));
      case "CallExpression":
        return TYPE_TESTS.test(freePath(builder, parent.callee)?.join(".") ?? "");
      default:
        return false;
    }
  }

  #notANumber({ node, value }: Operand): ExpressionError {
    return this.doubt(node, `is ${describe(value)}, not a number`);
  }
}

type Operand = { node: AnyNode; value: Value };

function plain(value: Value): Value {
  const inner = innerOf(value);
  return inner instanceof Rope ? inner.text : inner;
}

function itemsOf(value: Value): Value[] {
  const inner = innerOf(value);
  return inner instanceof List ? inner.items : [];
}

const isMissing = (value: Value) => (innerOf(value) ?? null) === null;

/** `input.a.b` or `input[key]`. With `?.` in it, it is another kind of node. */
function readsInput(builder: Builder, node: AnyNode): boolean {
  let root = node;
  while (root.type === "MemberExpression") root = root.object;
  return root !== node && freePath(builder, root)?.[0] === "input";
}

/** A built-in would turn a missing value into 0 or "undefined". The host's functions can judge `null` for themselves. */
function doubtfulArgument(builder: Builder, { callee }: CallExpression | NewExpression) {
  const name = freePath(builder, callee)?.join(".");
  if (name !== undefined && (TYPE_TESTS.test(name) || builder.tools.has(name))) return undefined;
  if (callee.type === "MemberExpression" || GLOBALS.has(name ?? "")) return isMissing;
  return name === undefined ? undefined : (value: Value) => innerOf(value) === undefined;
}
