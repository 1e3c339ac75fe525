import type { AnyNode } from "acorn";
import { ancestor } from "acorn-walk";
import { parseProgram } from "../../languages/program/compiler/compile.js";

/** Whether a program may look at what a tool returns. It does not if each call stands as a statement of its own. */
export function usesResult(text: string, tool: string): boolean {
  const tree = parseProgram(text);
  if ("message" in tree) return true;
  const source = ({ start, end }: AnyNode) => text.slice(start, end).replace(/\s/g, "");
  const passesOn = (node: AnyNode) =>
    ["AwaitExpression", "ArrayExpression", "ArrowFunctionExpression"].includes(node.type) ||
    (node.type === "CallExpression" && /^Promise\.all(Settled)?$|\.map$/.test(source(node.callee)));
  let uses = false;
  ancestor(tree, {
    CallExpression(node, _, ancestors) {
      if (source(node.callee) !== tool) return;
      const consumer = (ancestors as AnyNode[]).slice(0, -1).findLast((outer) => !passesOn(outer));
      uses ||= consumer?.type !== "ExpressionStatement";
    },
  });
  return uses;
}
