// Which variables a block declares, and the instructions that read and write them.
import type { AnyNode, Identifier, Pattern, VariableDeclarator } from "acorn";
import { type Frame, type Scope, UNSET } from "../machine/frame.js";
import { Operation } from "../machine/operation.js";
import type { Builder, Declared } from "./builder.js";

export function namesIn(pattern: Pattern | null | undefined): Identifier[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern];
    case "AssignmentPattern":
      return namesIn(pattern.left);
    case "RestElement":
      return namesIn(pattern.argument);
    case "ArrayPattern":
      return pattern.elements.flatMap(namesIn);
    case "ObjectPattern":
      return pattern.properties.flatMap((part) => namesIn(part.type === "Property" ? part.value : part));
    default:
      return [];
  }
}

function declaredBy({ id: pattern, init }: VariableDeclarator, kind: Declared["kind"]): Declared[] {
  return namesIn(pattern).map((id) => ({ id, kind, init }));
}

/** What these statements declare for their own block. */
export function lexicalIn(statements: readonly (AnyNode | null | undefined)[]): Declared[] {
  return statements.flatMap((node): Declared[] => {
    if (node?.type === "FunctionDeclaration" || node?.type === "ClassDeclaration") {
      return node.id ? [{ id: node.id, kind: "let" }] : [];
    }
    if (node?.type !== "VariableDeclaration" || node.kind === "var") return [];
    const kind = node.kind === "let" ? "let" : "const";
    return node.declarations.flatMap((one) => declaredBy(one, kind));
  });
}

/** The keys under which a statement holds other statements. */
const INNER = ["body", "init", "left", "consequent", "alternate", "cases", "block", "handler", "finalizer"];

/** What these statements, and those within them, declare with `var`. */
export function varsIn(statements: readonly AnyNode[]): Declared[] {
  const declared: Declared[] = [];
  const pending = [...statements];
  for (const node of pending) {
    if (node.type === "VariableDeclaration" && node.kind === "var") {
      for (const one of node.declarations.flatMap((one) => declaredBy(one, "var"))) declared.push(one);
    } else if (/(Statement|Case|Clause)$/.test(node.type)) {
      for (const inner of INNER.flatMap((key) => Reflect.get(node, key) ?? [])) pending.push(inner);
    }
  }
  return declared;
}

const tooEarly = (frame: Frame, name: string) =>
  new Operation(frame.machine).fail("name", `Cannot use "${name}" before its declaration`);

export function load(builder: Builder, { name }: Identifier): void {
  const variable = builder.resolve(name);
  if (!variable) {
    builder.value(({ machine }) => machine.world.global(new Operation(machine), name));
    return;
  }
  const { hops, slot } = variable;
  builder.value((frame) => {
    const scope = frame.scope as Scope;
    const value = (hops === 0 ? scope : scope.up(hops)).slots[slot];
    if (value === UNSET) throw tooEarly(frame, name);
    return value;
  });
}

/** Takes the value on top into a variable. */
export function store(builder: Builder, id: Identifier, declares: boolean): void {
  const { name } = id;
  const variable = builder.resolve(name);
  if (!variable) {
    builder.problem(id, `"${name}" is not declared. Declare it with let.`, "unknown-name");
    return;
  }
  if (variable.kind === "const" && !declares) builder.problem(id, `"${name}" is a constant. Declare it with let.`);
  const { hops, slot } = variable;
  builder.take((frame, value) => {
    const { slots } = (frame.scope as Scope).up(hops);
    if (!declares && slots[slot] === UNSET) throw tooEarly(frame, name);
    slots[slot] = value;
  });
}

/** The names in `a.b.c`. */
export function dottedPath(node: AnyNode): string[] | undefined {
  const path: string[] = [];
  let at = node;
  for (; at.type === "MemberExpression" && !at.computed; at = at.object) path.push((at.property as Identifier).name);
  return at.type === "Identifier" ? [at.name, ...path.reverse()] : undefined;
}

/** The names in `a.b.c`, if the program does not declare `a`. */
export function freePath(builder: Builder, node: AnyNode): string[] | undefined {
  const path = dottedPath(node);
  return path && !builder.resolve(path[0] as string) ? path : undefined;
}
