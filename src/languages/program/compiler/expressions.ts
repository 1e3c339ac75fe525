// Each expression leaves one value on the stack.
import type {
  AnyNode,
  AssignmentExpression,
  BinaryExpression,
  BinaryOperator,
  LogicalExpression,
  LogicalOperator,
  UnaryExpression,
} from "acorn";
import type { Frame, Label } from "../machine/frame.js";
import type { Machine } from "../machine/machine.js";
import { deleteMember } from "../machine/members.js";
import { typeOf } from "../machine/operation.js";
import { BINARY } from "../machine/operators.js";
import { innerOf, mark, sourcesOf, type Value } from "../machine/values.js";
import type { Builder } from "./builder.js";
import { chain, construct } from "./calls.js";
import { closure } from "./functions.js";
import { array, literal, object, template } from "./literals.js";
import { assignment, place, update } from "./patterns.js";
import { unsupported } from "./unsupported.js";

export function expression(builder: Builder, node: AnyNode): void {
  builder.visit(node, () => {
    switch (node.type) {
      case "Literal":
        return literal(builder, node);
      case "TemplateLiteral":
        return template(builder, node);
      case "ArrayExpression":
        return array(builder, node.elements);
      case "ObjectExpression":
        return object(builder, node);
      case "Identifier":
      case "MemberExpression":
      case "CallExpression":
        return chain(builder, node);
      case "ChainExpression":
        return chain(builder, node.expression);
      case "NewExpression":
        return construct(builder, node);
      case "FunctionExpression":
      case "ArrowFunctionExpression":
        return closure(builder, node);
      case "AssignmentExpression":
        return assignment(builder, node);
      case "UpdateExpression":
        return update(builder, node);
      case "UnaryExpression":
        return unary(builder, node);
      case "BinaryExpression":
        expression(builder, node.left);
        expression(builder, node.right);
        return builder.binary(operatorOf(builder, node.operator, node));
      case "LogicalExpression":
        return logical(builder, node);
      case "ConditionalExpression":
        expression(builder, node.test);
        return branch(
          builder,
          () => expression(builder, node.consequent),
          () => expression(builder, node.alternate),
        );
      case "SequenceExpression":
        for (const [n, part] of node.expressions.entries()) {
          if (n > 0) builder.pop();
          expression(builder, part);
        }
        return;
      case "AwaitExpression":
        expression(builder, node.argument);
        return builder.emit((frame) => frame.wait());
      default:
        return unsupported(builder, node);
    }
  });
  builder.strict?.checkValue(builder, node);
}

/** The operator `name` of `node`, with the checks of a strict expression. */
export function operatorOf(builder: Builder, name: BinaryOperator, node: BinaryExpression | AssignmentExpression) {
  return builder.strict?.operator(name, node, node.left, node.right) ?? BINARY[name];
}

/** Takes the value on top, and runs one side. */
export function branch(builder: Builder, ifTrue: () => void, ifFalse: () => void): void {
  const [otherwise, end] = [builder.label(), builder.label()];
  builder.jumpIf(false, otherwise);
  ifTrue();
  builder.jump(end);
  builder.place(otherwise);
  ifFalse();
  builder.place(end);
}

const DECIDES: Record<LogicalOperator, (left: unknown) => boolean> = {
  "&&": (left) => !left,
  "||": (left) => Boolean(left),
  "??": (left) => left !== null && left !== undefined,
};

function logical(builder: Builder, { left, right, operator }: LogicalExpression): void {
  expression(builder, left);
  if (!isOneInstruction(right) || right.loc?.start.line !== builder.line || right.loc.end.line !== builder.line) {
    const end = builder.label();
    shortCircuit(builder, operator, end);
    expression(builder, right);
    builder.place(end);
    return;
  }
  const first = builder.operand();
  expression(builder, right);
  const second = builder.operand();
  const decides = DECIDES[operator];
  const evaluate = (frame: Frame) => {
    const value = first.evaluate(frame);
    return decides(frame.machine.test(value)) ? value : second.evaluate(frame);
  };
  builder.value(evaluate, [first, second]);
}

/** Whether an expression that stands on one line is sure to become a single operand. */
function isOneInstruction(node: AnyNode, depth = 8): boolean {
  if (node.type === "Identifier" || node.type === "Literal") return !("regex" in node);
  const parts =
    node.type === "BinaryExpression"
      ? [node.left, node.right]
      : node.type === "MemberExpression" && !node.optional
        ? [node.object, node.property]
        : undefined;
  return depth > 0 && parts !== undefined && parts.every((part) => isOneInstruction(part, depth - 1));
}

/** Jumps if the value on top decides the operator, and otherwise drops it. */
export function shortCircuit(builder: Builder, operator: LogicalOperator, to: Label): void {
  const decides = DECIDES[operator];
  builder.take((frame, left) => {
    if (!decides(frame.machine.test(left))) return;
    frame.stack.push(left);
    frame.at = to.at;
  });
}

const UNARY: Record<Exclude<UnaryExpression["operator"], "delete">, (machine: Machine, value: Value) => Value> = {
  "!": (_, value) => mark(!innerOf(value), sourcesOf(value)),
  "-": (machine, value) => BINARY["*"](machine, value, -1),
  "+": (machine, value) => BINARY["*"](machine, value, 1),
  "~": (machine, value) => BINARY["^"](machine, value, -1),
  typeof: (_, value) => mark(typeOf(value), sourcesOf(value)),
  void: () => undefined,
};

function unary(builder: Builder, node: UnaryExpression): void {
  const { operator, argument } = node;
  if (operator !== "delete") {
    expression(builder, argument);
    if (builder.strict && "+-~".includes(operator)) {
      const toNumber = builder.strict.operator("*", node, argument, argument);
      builder.unary((machine, value) => toNumber(machine, value, 1));
    }
    builder.unary(UNARY[operator]);
  } else if (argument.type === "MemberExpression") {
    place(builder, argument);
    builder.binary(deleteMember);
  } else builder.problem(node, "delete works only on a property, as in delete item.note.");
}
