// The checks of a plan's or flowchart's expression. A field that a result lacks must not decide a step in silence.
// They are milder than a rule's: a skipped step gives null, and an answer or an `--input` is text even if it is a number.
import type { AnyNode, BinaryOperator, MemberExpression } from "acorn";
import { describe, Operation } from "../machine/operation.js";
import { BINARY, type Operator } from "../machine/operators.js";
import { Dict, innerOf, Thing, type Value } from "../machine/values.js";
import type { Builder } from "./builder.js";
import { EQUALITY, isAbsenceLiteral, ORDERING, ValueChecks } from "./value-checks.js";

const MISSING = "is missing. Check the field's name, or give it a default with ??";

export class MissingFieldChecks extends ValueChecks {
  checkValue(builder: Builder, node: AnyNode): void {
    if (node.type !== "MemberExpression" || this.parentOf(node)?.type !== "TemplateLiteral") return;
    builder.unary((_, value) => {
      if (innerOf(value) === undefined) throw this.doubt(node, MISSING);
      return value;
    });
  }

  /** An object may lack a field now and then. A number, a text or an array never has one. */
  override checkOwner(builder: Builder, node: MemberExpression, name: string): void {
    const parent = this.parentOf(node);
    const isCompared = parent?.type === "BinaryExpression" && EQUALITY.has(parent.operator);
    if (name === "length" || (parent && !isCompared)) return;
    if (isCompared && (isAbsenceLiteral(parent.left) || isAbsenceLiteral(parent.right))) return;
    builder.unary((_, value) => {
      const owner = innerOf(value) ?? null;
      if (owner === null || (owner instanceof Thing && owner.kind !== "Array")) return value;
      // A bare `reply.error` is a fair test of a tool that gives either a text or an object.
      if (!isCompared && (typeof owner !== "number" || node.optional)) return value;
      throw this.doubt(node, `is missing, because \`${this.textOf(node.object)}\` is ${describe(owner)}`);
    });
  }

  operator(name: BinaryOperator, _: AnyNode, left: AnyNode, right: AnyNode): Operator {
    const apply = BINARY[name];
    if (EQUALITY.has(name) || name === "in" || name === "instanceof") return apply;
    return (machine, a, b) => {
      const check = (node: AnyNode, value: Value, other: Value) => {
        if (node.type === "ChainExpression") return;
        if (innerOf(value) === undefined) throw this.doubt(node, MISSING);
        if (!ORDERING.has(name) || typeof innerOf(other) !== "number") return;
        if (!Number.isNaN(new Operation(machine).number(value))) return;
        const hint = innerOf(value) instanceof Dict ? ". Compare one of its fields" : "";
        throw this.doubt(node, `is not a number${hint}`);
      };
      check(left, a, b);
      check(right, b, a);
      return apply(machine, a, b);
    };
  }
}
