import type { AnyNode } from "acorn";
import type { Builder } from "./builder.js";

const CLASSES = "Classes are not supported. Use functions and plain objects.";
const MODULES =
  "A program cannot import, and can export only at its top level. The tools are already in scope, and `return` gives the result.";

const ADVICE: Partial<Record<AnyNode["type"], string>> = {
  ClassDeclaration: CLASSES,
  ClassExpression: CLASSES,
  ThisExpression: "`this` is not supported. Use a variable.",
  ImportDeclaration: MODULES,
  ImportExpression: MODULES,
  ExportNamedDeclaration: MODULES,
  ExportDefaultDeclaration: MODULES,
  ExportAllDeclaration: MODULES,
  TaggedTemplateExpression: "Tagged templates are not supported. Use a plain template.",
  YieldExpression: "Generators are not supported. Return an array.",
};

export function unsupported(builder: Builder, node: AnyNode): void {
  const words = node.type.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter}`).toLowerCase();
  builder.problem(node, ADVICE[node.type] ?? `This ${words} is not supported.`);
}
