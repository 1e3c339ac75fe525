// Strings, templates, arrays and objects as the program spells them.
import type { AnyNode, Expression, Literal, ObjectExpression, SpreadElement, TemplateLiteral } from "acorn";
import { errorMessage } from "../../../core/errors.js";
import { isInexactNumber } from "../../../core/json.js";
import { regExpOf } from "../library/regexps.js";
import { copyFields, setMember } from "../machine/members.js";
import { BYTES } from "../machine/meter.js";
import { Operation, sizeOf } from "../machine/operation.js";
import { concatenate } from "../machine/operators.js";
import { Dict, type List, type Primitive } from "../machine/values.js";
import { tooManyDigits } from "../problems.js";
import { compileRegex } from "../regex/compile.js";
import type { Builder } from "./builder.js";
import { expression } from "./expressions.js";

/** JavaScript would call these by itself, and this interpreter does not. */
const HOOKS = ["toString", "valueOf", "toJSON", "then"];

export function constant(builder: Builder, value: Primitive): void {
  builder.value(() => value);
}

export function literal(builder: Builder, node: Literal): void {
  if (node.bigint !== undefined) builder.problem(node, "BigInt is not supported. Use a number, or text for a long id.");
  const digits = node.raw?.replaceAll("_", "") ?? "";
  if (/^[1-9]\d{15,}$/.test(digits) && isInexactNumber(digits) && String(node.value) !== digits) {
    builder.problem(node, tooManyDigits(digits));
  }
  if (/^0[box]/i.test(digits) && typeof node.value === "number" && !Number.isSafeInteger(node.value)) {
    builder.problem(node, tooManyDigits(digits));
  }
  if (/^0\d/.test(digits)) {
    builder.problem(
      node,
      `${digits} would be read as ${node.value}. Drop its leading zeros, or write it as text: "${digits}".`,
    );
  }
  if (typeof node.value === "string") builder.findings.keys.add(node.value);
  if (!node.regex) {
    constant(builder, node.value as Primitive);
    return;
  }
  try {
    const regex = compileRegex(node.regex.pattern, node.regex.flags);
    builder.emit(({ stack, machine }) => void stack.push(regExpOf(new Operation(machine), regex)));
  } catch (error) {
    builder.problem(node, `${errorMessage(error)}.`);
  }
}

export function template(builder: Builder, { quasis, expressions }: TemplateLiteral): void {
  constant(builder, quasis[0]?.value.cooked);
  for (const [n, part] of expressions.entries()) {
    const after = quasis[n + 1]?.value.cooked;
    expression(builder, part);
    builder.binary(concatenate);
    if (after) builder.unary((machine, text) => concatenate(machine, text, after));
  }
}

export function array(builder: Builder, elements: readonly (Expression | SpreadElement | null)[]): void {
  builder.emit(({ stack, machine }) => void stack.push(new Operation(machine).list([])));
  for (const element of elements) {
    const spreads = element?.type === "SpreadElement";
    if (element) expression(builder, spreads ? element.argument : element);
    else constant(builder, undefined);
    builder.emit((frame) => {
      const op = new Operation(frame.machine);
      const value = frame.stack.pop();
      const list = frame.top as List;
      if (!spreads) return op.push(list.items, value);
      const items = op.items(value);
      op.meter.fitItems(list.length + items.length);
      op.meter.items(items.length);
      for (const item of items) list.items.push(item);
      op.change(list);
    });
  }
}

const keyText = (key: AnyNode) => (key.type === "Identifier" ? key.name : String((key as Literal).value));

export function propertyKey(builder: Builder, key: AnyNode, computed: boolean): void {
  if (computed) expression(builder, key);
  else constant(builder, keyText(key));
}

export function object(builder: Builder, { properties }: ObjectExpression): void {
  builder.emit(({ stack, machine }) => {
    machine.meter.allocate(BYTES.thing);
    stack.push(new Dict());
  });
  for (const property of properties) {
    if (property.type === "SpreadElement") {
      expression(builder, property.argument);
      builder.emit(({ stack, machine }) => copyFields(machine, stack.at(-2), stack.pop()));
    } else if (property.kind !== "init") {
      builder.problem(property, "Getters and setters are not supported. Use a function.");
    } else if (property.computed) {
      expression(builder, property.key);
      expression(builder, property.value);
      builder.emit((frame) => {
        const [key, value] = frame.stack.splice(-2);
        setMember(frame.machine, frame.top, key, value);
      });
    } else {
      const name = keyText(property.key);
      builder.findings.keys.add(name);
      if (HOOKS.includes(name) && property.value.type.includes("Function")) {
        builder.problem(property, `An object's own "${name}" method is not supported. Give it another name.`);
      }
      const extra = /^\d/.test(name) ? 2 * BYTES.entry : 0;
      expression(builder, property.value);
      builder.emit((frame) => {
        const value = frame.stack.pop();
        frame.machine.meter.allocate(sizeOf(value) + extra);
        (frame.top as Dict).set(name, value);
      });
    }
  }
}
