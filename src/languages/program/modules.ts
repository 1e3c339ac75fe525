// A program may be written as a module. Its exports are plain declarations, and its default export gives the result.
import type { AnyNode, ExportDefaultDeclaration, Identifier, Program } from "acorn";
import { definedBy, isFunction } from "./outline.js";

/** The program without its `export`s. `text` is what it was parsed from. */
export function withoutExports(program: Program, text: string): Program {
  const closing: AnyNode[] = [];
  const body = program.body.flatMap((node): AnyNode[] => {
    if (node.type === "ExportNamedDeclaration" && !node.source) return node.declaration ? [node.declaration] : [];
    return [node];
  });
  const plain = body.flatMap((node): AnyNode[] => {
    if (node.type !== "ExportDefaultDeclaration") return [node];
    const { id, declaration } = declare(node);
    const isOwn = isFunction(node.declaration) || [...body, ...declaration].flatMap(definedBy).includes(id.name);
    // A function that the program calls by itself must not run twice.
    const call = new RegExp(`(?<![\\w$.])${id.name.replaceAll("$", "\\$")}\\s*\\(`);
    const others = body.filter((one) => one !== node && !definedBy(one).includes(id.name));
    if (isOwn && others.some(({ start, end }) => call.test(text.slice(start, end)))) return declaration;
    const input = { ...id, name: "input" };
    const result = isOwn ? { ...id, type: "CallExpression", callee: id, arguments: [input], optional: false } : id;
    closing.push({ ...node, type: "ReturnStatement", argument: result } as AnyNode);
    return declaration;
  });
  return { ...program, body: [...plain, ...closing] as Program["body"] };
}

/** The name of the default export, and the statement that gives it that name. */
function declare(node: ExportDefaultDeclaration): { id: Identifier; declaration: AnyNode[] } {
  const { declaration: value, start, end, loc } = node;
  if (value.type === "Identifier") return { id: value, declaration: [] };
  // A keyword, so that it is no name of the program's own.
  const id: Identifier = { type: "Identifier", name: "default", start, end, loc };
  if (value.type === "FunctionDeclaration" || value.type === "ClassDeclaration") {
    return { id: value.id ?? id, declaration: [{ ...value, id: value.id ?? id }] };
  }
  const declarator = { type: "VariableDeclarator", id, init: value, start, end, loc } as const;
  return {
    id,
    declaration: [{ type: "VariableDeclaration", kind: "const", declarations: [declarator], start, end, loc }],
  };
}
