// What the expressions of a contract or a probe refer to. A rule that is a function shows nothing.
import { asList } from "../../core/contracts.js";
import type { ReadyProbe, ReadyTool } from "../../core/toolbox.js";
import { compile } from "../../languages/program/compiler/compile.js";
import { type Expression, parseCall, parseExpression } from "../../languages/program/expression.js";

export type Uses = {
  /** Free names that are read, with their properties: `input.user`. */
  values: string[][];
  /** Free names that are called: `order.get`, and also `path.includes`. */
  calls: { path: string[]; takesObject: boolean }[];
  /** The tools that `calls("…")` and `undo` name. */
  tools: string[];
  /** The facts that `holds("…")` names. */
  facts: string[];
};

export function listUses(owner: ReadyTool | ReadyProbe): Uses {
  const uses: Uses = { values: [], calls: [], tools: [], facts: [] };
  const expressions = listRules(owner).flatMap((rule) =>
    typeof rule === "string" ? orNothing(() => parseExpression(rule.replace(/^\s*not\s+/i, "!"))) : [],
  );
  const undo = "definition" in owner && owner.definition.undo;
  for (const { tool, args } of undo ? orNothing(() => parseCall(undo)) : []) {
    uses.tools.push(tool);
    expressions.push(args);
  }
  for (const expression of expressions) collect(expression, uses);
  return uses;
}

function listRules(owner: ReadyTool | ReadyProbe): readonly unknown[] {
  if ("test" in owner) return [owner.test];
  const { approval, expect } = owner.definition;
  return [...owner.rules.map(({ test }) => test), ...asList(approval), ...asList(expect)];
}

/** The gate reports what cannot be parsed, with the name of its tool. */
function orNothing<T>(parse: () => T): T[] {
  try {
    return [parse()];
  } catch {
    return [];
  }
}

function collect({ node, names }: Expression, uses: Uses): void {
  for (const { path, call } of compile(node, new Set()).free) {
    if (!names.includes(path[0] ?? "")) continue;
    const [first] = call?.arguments ?? [];
    if (call) uses.calls.push({ path, takesObject: first?.type === "ObjectExpression" });
    else uses.values.push(path);
    if (first?.type !== "Literal" || typeof first.value !== "string") continue;
    if (path.join(".") === "calls") uses.tools.push(first.value);
    if (path.join(".") === "holds") uses.facts.push(first.value);
  }
}
