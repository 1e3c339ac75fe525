// What a tool's contract makes of a call that returned: whether it counts, what now holds, and how to take it back.
import { errorMessage } from "../../core/errors.js";
import type { CallHead } from "../../core/events.js";
import { type Fact, type FactPattern, factKey, ground } from "../../core/facts.js";
import { isObject, type Json, type JsonObject, textOf } from "../../core/json.js";
import { clip } from "../../core/show.js";
import type { ReadyTool } from "../../core/toolbox.js";
import type { Expression, Names } from "../../languages/program/expression.js";
import type { RunScope } from "../run-scope.js";
import { contractNames, toolExpressions } from "./expressions.js";
import type { Result } from "./gate.js";

export function applyContract(run: RunScope, tool: ReadyTool, head: CallHead, returned: Result): Result {
  if (head.aside === "builtin") return returned;
  const value = returned.value ?? null;
  const expressions = toolExpressions(tool);
  if (expressions) {
    const names = contractNames(tool, head.args, { input: run.input, result: value });
    const miss = expressions.expect && missedExpectation(expressions.expect, names);
    if (miss) return { status: "error", missed: true, value, error: `${clip(textOf(value), 2000)} (${miss})` };
    if (expressions.undo && head.write && !head.undoes) noteUndo(run, head, expressions.undo, names);
  }
  // A probe only looks: what it reads must not establish the very facts that it tests.
  if (tool.ensures.length === 0 || head.aside) return returned;
  return { ...returned, ...factChanges(run, tool, head.args, value) };
}

/** Fills a contract's fact from a call. */
export function groundFact(
  run: RunScope,
  tool: ReadyTool,
  pattern: FactPattern,
  args: JsonObject,
  result: Json = null,
): Fact {
  const names = contractNames(tool, args, { input: run.input, result });
  const roots = pattern.terms.flatMap((term) => ("path" in term ? term.path.slice(0, 1) : []));
  return ground(pattern, Object.fromEntries(roots.map((root) => [root, names(root) ?? null])));
}

/** The facts that a success adds and deletes. With no result, those that name one are left out. */
export function factChanges(
  run: RunScope,
  tool: ReadyTool,
  args: JsonObject,
  result?: Json,
): Pick<Result, "adds" | "deletes"> {
  const facts = tool.ensures
    .filter(({ terms }) => result !== undefined || !terms.some((term) => "path" in term && term.path[0] === "result"))
    .map((pattern) => groundFact(run, tool, pattern, args, result));
  const adds = facts.filter(({ negated }) => !negated).map(factKey);
  const deletes = facts.filter(({ negated }) => negated).map(factKey);
  return { ...(adds.length > 0 && { adds }), ...(deletes.length > 0 && { deletes }) };
}

function missedExpectation(expect: Expression, names: Names): string | undefined {
  try {
    return expect.evaluate(names) ? undefined : `expected ${expect.source}`;
  } catch (error) {
    return `expected ${expect.source}, which gave: ${errorMessage(error)}`;
  }
}

function noteUndo(run: RunScope, { key }: CallHead, undo: { tool: string; args: Expression }, names: Names): void {
  try {
    const args = undo.args.evaluate(names);
    if (!isObject(args)) throw new Error("its arguments are no object");
    run.execution.append({ type: "undoable", key: `${key}/contract-undo`, call: key, tool: undo.tool, args });
  } catch (error) {
    const text = `A call cannot be undone with ${undo.tool}: ${errorMessage(error)}`;
    run.execution.append({ type: "warning", key: `${key}/contract-undo`, text });
  }
}
