// What the top level of a program defines, and what it does.
import type { AnyNode, Expression, Program } from "acorn";
import { findNodeAt } from "acorn-walk";
import type { Problem } from "../../core/problem.js";
import { lineOf } from "./compiler/builder.js";
import { dottedPath } from "./compiler/variables.js";

/** The names of the functions that a statement defines, if it does nothing else. */
export function definedBy(node: AnyNode): string[] {
  if (node.type === "FunctionDeclaration") return node.id ? [node.id.name] : [];
  if (node.type !== "VariableDeclaration") return [];
  const names = node.declarations.flatMap(({ id, init }) =>
    id.type === "Identifier" && isFunction(init) ? [id.name] : [],
  );
  return names.length === node.declarations.length ? names : [];
}

export const isFunction = (node: AnyNode | null | undefined) => node?.type.endsWith("FunctionExpression") === true;
const acts = (node: AnyNode) => node.type !== "EmptyStatement" && definedBy(node).length === 0;

/** Models often wrap their work in `main` and end with `main();`, whose result is then the program's. */
export function withResult({ body }: Program): AnyNode[] {
  const last = body.findLast(acts);
  if (last?.type !== "ExpressionStatement") return body;
  const { expression } = last;
  const isWrapped =
    expression.type === "AwaitExpression" || (expression.type === "UnaryExpression" && expression.operator === "void");
  const result = withoutLogging(isWrapped ? expression.argument : expression);
  let call = result;
  for (let link = promiseLink(call); link; link = promiseLink(call)) call = link.promise;
  if (call.type !== "CallExpression") return body;
  const { callee } = call;
  const own = callee.type === "Identifier" ? body.flatMap(definedBy).includes(callee.name) : isFunction(callee);
  // The functions that a `const` defines below it must exist before it runs on after an `await`.
  if (!own || body.slice(body.indexOf(last)).some(({ type }) => type === "VariableDeclaration")) return body;
  return body.map((node) => (node === last ? { ...last, type: "ReturnStatement", argument: result } : node));
}

/** The parts of `promise.then(handler)`, `.catch(…)` or `.finally(…)`. */
function promiseLink(node: Expression) {
  if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression" || node.callee.computed)
    return undefined;
  const [method = ""] = dottedPath(node.callee.property) ?? [];
  if (!["then", "catch", "finally"].includes(method)) return undefined;
  return { promise: node.callee.object as Expression, method, handlers: node.arguments };
}

/** A closing `.catch(console.error)` would turn a failure into a result, and `.then(console.log)` would lose the result. */
function withoutLogging(node: Expression): Expression {
  const link = promiseLink(node);
  if (!link || link.method === "finally" || link.handlers.length === 0) return node;
  const isIdle =
    link.method === "catch" ? onlyLogs : (handler: AnyNode) => onlyLogs(handler) && !hasOtherCalls(handler);
  return link.handlers.every(isIdle) ? withoutLogging(link.promise) : node;
}

/** `console.log(await save(result))` does more than log. */
function hasOtherCalls(handler: AnyNode): boolean {
  const isOther = (type: string, node: AnyNode) =>
    type === "CallExpression" &&
    node.type === type &&
    !/^(console\.|process\.exit|JSON\.)/.test(dottedPath(node.callee)?.join(".") ?? "");
  return findNodeAt(handler, undefined, undefined, isOther as never) !== undefined;
}

function onlyLogs(node: AnyNode): boolean {
  switch (node.type) {
    case "ArrowFunctionExpression":
    case "FunctionExpression":
      return onlyLogs(node.body);
    case "BlockStatement":
      return node.body.length > 0 && node.body.every(onlyLogs);
    case "ExpressionStatement":
      return onlyLogs(node.expression);
    default: {
      const named =
        node.type === "CallExpression" ? node.callee : node.type === "AssignmentExpression" ? node.left : node;
      return /^(console\.|process\.exit)/.test(dottedPath(named)?.join(".") ?? "");
    }
  }
}

/** A program that only defines functions would otherwise be `done` with nothing done. */
export function idle({ body }: Program): Problem[] {
  if (body.some(acts)) return [];
  const [first] = body;
  const message = first
    ? "Nothing calls the program's functions. Call one, and return its result."
    : "The program is empty.";
  return [{ code: "syntax", line: first ? lineOf(first) : 1, message }];
}
