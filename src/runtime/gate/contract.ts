// What a tool's contract makes of a call that returned: whether it counts, what now holds, and how to take it back.
import { asList } from "../../core/contracts.js";
import { errorMessage } from "../../core/errors.js";
import type { CallHead } from "../../core/events.js";
import { type Fact, type FactPattern, factKey, ground } from "../../core/facts.js";
import { isObject, type Json, type JsonObject, textOf } from "../../core/json.js";
import { clip, showCall } from "../../core/show.js";
import type { ReadyTool } from "../../core/toolbox.js";
import type { Expression } from "../../languages/program/expression.js";
import type { RunScope } from "../run-scope.js";
import { compiled, compiledUndo, contractNames } from "./expressions.js";
import type { Result } from "./result.js";

/** All that a contract needs of a run, so that the calls of a log can be read with it too. */
type WithInput = { input: JsonObject };

export function applyContract(run: RunScope, tool: ReadyTool, head: CallHead, returned: Result): Result {
  if (head.aside === "builtin") return returned;
  const value = returned.noResult ? undefined : (returned.value ?? null);
  // First, since a write that misses its `expect` has still changed the world.
  if (head.write && !head.undoes) noteUndo(run, tool, head, value);
  const miss = value === undefined ? undefined : missedExpectation(run, tool, head.args, value);
  if (miss) {
    const error = `${clip(returned.shown ?? textOf(value), 2000)} (${miss})`;
    return { ...returned, status: "error", missed: true, error };
  }
  // A probe only looks: what it reads must not establish the very facts that it tests.
  if (tool.ensures.length === 0 || head.aside) return returned;
  return { ...returned, ...factChanges(run, tool, head.args, value) };
}

/** Fills a contract's fact from a call. */
export function groundFact(
  { input }: WithInput,
  tool: ReadyTool,
  pattern: FactPattern,
  args: JsonObject,
  result: Json = null,
): Fact {
  const names = contractNames(tool, args, { input, result });
  const roots = pattern.terms.flatMap((term) => ("path" in term ? term.path.slice(0, 1) : []));
  return ground(pattern, Object.fromEntries(roots.map((root) => [root, names(root) ?? null])));
}

/** The facts that a success adds and deletes. With no result, those that name one are left out. */
export function factChanges(
  run: WithInput,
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

export function missedExpectation({ input }: WithInput, tool: ReadyTool, args: JsonObject, result: Json) {
  for (const test of asList(tool.definition.expect)) {
    const wanted = typeof test === "string" ? `expected ${test}` : "it is not what its contract expects";
    try {
      const met =
        typeof test === "string"
          ? compiled(tool, test).evaluate(contractNames(tool, args, { input, result }))
          : test(structuredClone(args), structuredClone({ input, result }));
      if (met instanceof Promise) {
        met.catch(() => {});
        throw new Error("expect gave a promise, and must give true or false");
      }
      if (!met) return wanted;
    } catch (error) {
      return `${wanted}, which gave: ${errorMessage(error)}`;
    }
  }
  return undefined;
}

function noteUndo(run: RunScope, tool: ReadyTool, head: CallHead, result: Json | undefined): void {
  const undo = compiledUndo(tool);
  // A rollback asks for the result if it comes to need it.
  if (!undo || (result === undefined && undo.args.names.includes("result"))) return;
  const key = `${head.key}/contract-undo`;
  if (run.state.calls.get(head.key)?.undo) return;
  const note = (args: JsonObject, problem?: string) => {
    const doubt = problem && `This is to undo ${showCall(head)}, but ${problem}. Check its arguments.`;
    run.execution.append({ type: "undoable", key, call: head.key, tool: undo.tool, args, ...(doubt && { doubt }) });
  };
  try {
    const args = undo.args.evaluate(contractNames(tool, head.args, { input: run.input, result: result ?? null }));
    if (!isObject(args)) throw new Error("its arguments are no object");
    const lost = findLostArgument(undo.args, args);
    note(args, lost && `it has no value for "${lost}"`);
  } catch (error) {
    const text = `A call cannot be undone with ${undo.tool}: ${errorMessage(error)}`;
    run.execution.append({ type: "warning", key: `${key}/warning`, text });
    // A rollback must not pass over it as if it had no undo.
    note({}, `its arguments could not be worked out: ${errorMessage(error)}`);
  }
}

/** An argument whose value was missing, so that the undoing tool would use its default. `?.` allows that on purpose. */
function findLostArgument({ node }: Expression, args: JsonObject): string | undefined {
  const names = (node.type === "ObjectExpression" ? node.properties : []).flatMap((one) =>
    one.type === "Property" && !one.computed && one.value.type === "MemberExpression"
      ? String("name" in one.key ? one.key.name : Object(one.key).value)
      : [],
  );
  return names.find((name) => !Object.hasOwn(args, name));
}
