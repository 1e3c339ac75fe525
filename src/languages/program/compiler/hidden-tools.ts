// A variable may be named like a tool, as in `const orders = await orders.list({})`. This tells which of the two a
// call means, from the text alone. Where the text does not settle it, it is a problem.
import type { AnyNode, CallExpression } from "acorn";
import { METHOD_NAMES } from "../library/library.js";
import type { Builder } from "./builder.js";
import { dottedPath } from "./variables.js";

/** Built-in methods that have a use for a fresh object, which is otherwise the mark of a tool's call. */
const STORING = ["push", "unshift", "add", "concat", "fill"];
const DATA = /^(Literal|TemplateLiteral|ArrayExpression|BinaryExpression)$/;

/** The tool that a call names, if it names one. */
export function calledTool(builder: Builder, node: CallExpression): string | undefined {
  const path = dottedPath(node.callee) ?? [];
  const [tool, root = ""] = [path.join("."), path[0]];
  if (!builder.tools.has(tool)) return undefined;
  const variable = builder.resolve(root);
  if (!variable) return tool;
  if (!builder.isProgram) return undefined;
  const meant = meaning(builder, node, path, variable.init);
  if (meant === undefined) {
    builder.problem(node, `${tool}(…) could mean the tool or the variable "${root}". Rename the variable.`);
  }
  return meant === "variable" ? undefined : tool;
}

function meaning(builder: Builder, node: CallExpression, path: string[], init: AnyNode | null | undefined) {
  const isOwnValue = init && init.start <= node.start && node.end <= init.end;
  if (isOwnValue && !init.type.includes("Function") && init.type !== "ObjectExpression") return "tool";
  if (path.length === 1) return init && isData(builder, init) ? "tool" : undefined;
  if (init?.type === "ObjectExpression" && init.properties.some((one) => "key" in one && keyOf(one.key) === path[1])) {
    return undefined;
  }
  const name = path.at(-1) as string;
  if (!METHOD_NAMES.includes(name)) return "tool";
  const [first] = node.arguments;
  if (first?.type === "ObjectExpression") return STORING.includes(name) ? undefined : "tool";
  return first && (first.type.includes("Function") || DATA.test(first.type)) ? "variable" : undefined;
}

const keyOf = (key: AnyNode) => (key.type === "Literal" ? key.value : dottedPath(key)?.[0]);

/** Whether a value is surely no function. A tool's result is JSON. */
function isData(builder: Builder, node: AnyNode): boolean {
  if (node.type === "AwaitExpression") return isData(builder, node.argument);
  if (node.type === "CallExpression") return builder.tools.has(dottedPath(node.callee)?.join(".") ?? "");
  return DATA.test(node.type);
}
