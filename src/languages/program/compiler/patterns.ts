// Assignment, and destructuring in declarations, parameters and assignments.
import type {
  ArrayPattern,
  AssignmentExpression,
  Expression,
  Identifier,
  ObjectPattern,
  Pattern,
  UpdateExpression,
} from "acorn";
import { copyFields, getMember, setMember } from "../machine/members.js";
import { Operation } from "../machine/operation.js";
import { BINARY } from "../machine/operators.js";
import { type Dict, innerOf, type List, type Value } from "../machine/values.js";
import type { Builder } from "./builder.js";
import { expression, operatorOf, shortCircuit } from "./expressions.js";
import { propertyKey } from "./literals.js";
import { unsupported } from "./unsupported.js";
import { load, store } from "./variables.js";

/** Takes the value on top into `pattern`. */
export function bind(builder: Builder, pattern: Pattern, declares: boolean): void {
  builder.visit(pattern, () => {
    switch (pattern.type) {
      case "Identifier":
        return store(builder, pattern, declares);
      case "ArrayPattern":
        return bindArray(builder, pattern, declares);
      case "ObjectPattern":
        return bindObject(builder, pattern, declares);
      case "AssignmentPattern": {
        const given = builder.label();
        builder.emit((frame) => {
          if (frame.machine.test(frame.top) === undefined) frame.stack.pop();
          else frame.at = given.at;
        });
        expression(builder, pattern.right);
        builder.place(given);
        return bind(builder, pattern.left, declares);
      }
      case "MemberExpression":
        place(builder, pattern);
        return builder.emit(({ stack, machine }) => {
          const [value, object, key] = stack.splice(-3);
          setMember(machine, object, key, value);
        });
      default:
        return unsupported(builder, pattern);
    }
  });
}

function bindArray(builder: Builder, { elements }: ArrayPattern, declares: boolean): void {
  const rest = elements.at(-1)?.type === "RestElement";
  const count = elements.length - Number(rest);
  // Leaves one value for each element, the first on top.
  builder.emit(({ stack, machine }) => {
    const op = new Operation(machine);
    const cursor = op.cursor(stack.pop());
    const values: Value[] = [];
    for (let n = 0; n < count; n++) values.push(op.advance(cursor).value);
    if (rest) values.push(op.list([...op.items(cursor)]));
    for (const value of values.reverse()) stack.push(op.result(value));
  });
  for (const element of elements) {
    if (element) bind(builder, element.type === "RestElement" ? element.argument : element, declares);
    else builder.pop();
  }
}

function bindObject(builder: Builder, { properties }: ObjectPattern, declares: boolean): void {
  const rest = properties.at(-1)?.type === "RestElement";
  // Under the object lie the keys taken so far, which the rest leaves out.
  if (rest) builder.emit(({ stack, machine }) => void stack.splice(-1, 0, new Operation(machine).list([])));
  for (const property of properties) {
    if (property.type === "RestElement") {
      builder.emit(({ stack, machine }) => {
        const op = new Operation(machine);
        const taken = (stack.at(-2) as List).items.map((key) => op.name(key));
        const others: Dict = op.dict();
        copyFields(machine, others, stack.at(-1), taken);
        stack.splice(-2, 1);
        stack.push(op.result(others));
      });
      bind(builder, property.argument, declares);
      continue;
    }
    propertyKey(builder, property.key, property.computed);
    builder.emit((frame) => {
      const key = frame.stack.pop();
      if (rest) (innerOf(frame.stack.at(-2)) as List).items.push(key);
      frame.stack.push(getMember(frame.machine, frame.top, key));
    });
    bind(builder, property.value, declares);
  }
  builder.pop();
}

/** Leaves the object and the key of a member on the stack. */
export function place(builder: Builder, { object, property, computed }: Extract<Pattern, { object: unknown }>): void {
  expression(builder, object);
  propertyKey(builder, property, computed);
  if (!computed) builder.findings.keys.add((property as Identifier).name);
}

/** A variable or a member, whose parts are worked out once, to be read and then written. */
function reference(builder: Builder, target: Pattern | Expression) {
  if (target.type !== "MemberExpression") {
    return {
      width: 0,
      read: () => load(builder, target as Identifier),
      write() {
        builder.emit((frame) => void frame.stack.push(frame.top));
        bind(builder, target as Pattern, false);
      },
    };
  }
  place(builder, target);
  return {
    width: 2,
    read: () => builder.emit(({ stack, machine }) => void stack.push(getMember(machine, stack.at(-2), stack.at(-1)))),
    write: () =>
      builder.emit((frame) => {
        const value = frame.stack.pop();
        const key = frame.stack.pop();
        setMember(frame.machine, frame.top, key, value);
        frame.top = value;
      }),
  };
}

export function assignment(builder: Builder, node: AssignmentExpression): void {
  const { left, right, operator } = node;
  const target = reference(builder, left);
  const applied = operator.slice(0, -1);
  if (applied !== "") target.read();
  if (applied === "&&" || applied === "||" || applied === "??") {
    const [kept, end] = [builder.label(), builder.label()];
    shortCircuit(builder, applied, kept);
    expression(builder, right);
    target.write();
    builder.jump(end);
    builder.place(kept);
    builder.emit(({ stack }) => void stack.splice(-1 - target.width, target.width));
    builder.place(end);
    return;
  }
  expression(builder, right);
  if (applied !== "") builder.binary(operatorOf(builder, applied as keyof typeof BINARY, node));
  target.write();
}

export function update(builder: Builder, { argument, operator, prefix }: UpdateExpression): void {
  const target = reference(builder, argument);
  const change = operator === "++" ? -1 : 1;
  const subtract = BINARY["-"];
  target.read();
  builder.emit((frame) => {
    const { stack, machine } = frame;
    const old = subtract(machine, frame.top, 0);
    frame.top = subtract(machine, old, change);
    if (prefix) return;
    // The old value goes under the reference, where it is left as the result.
    stack.push(old);
    for (let n = stack.length - 1; n > stack.length - 2 - target.width; n--) stack[n] = stack[n - 1];
    stack[stack.length - 2 - target.width] = old;
  });
  target.write();
  if (!prefix) builder.pop();
}
