// Which facts a program's calls need that no call before them could establish.
import { readFact, showPattern } from "../../core/facts.js";
import type { Problem, Report } from "../../core/problem.js";
import type { ReadyTool, Toolbox } from "../../core/toolbox.js";
import type { ToolCall } from "./compiler/builder.js";
import { programName } from "./names.js";

/** Facts are judged by name alone, as their arguments are mostly computed. The gate judges the rest. */
export function unmet(
  calls: readonly ToolCall[],
  tools: ReadonlyMap<string, ReadyTool>,
  toolbox: Toolbox,
  { facts = [], require = [] }: { facts?: Iterable<string>; require?: readonly string[] },
): Problem[] {
  const held = new Set([...toolbox.probes.keys(), ...[...facts].map((fact) => fact.split("(", 1)[0])]);
  /** Where in the text each fact may first come to hold. */
  const earliest = new Map<string, number>();
  for (const { tool, node, roams } of calls) {
    for (const { name, negated } of tools.get(tool)?.ensures ?? []) {
      if (!negated) earliest.set(name, Math.min(earliest.get(name) ?? Infinity, roams ? 0 : node.end));
    }
  }
  const advice = (name: string) => {
    const able = toolbox.establishers({ name, negated: false }).map(programName);
    return able.length > 0 ? `Call ${able.join(" or ")} first.` : "No tool or probe can establish it.";
  };
  const problems: Problem[] = [];
  for (const { tool, node, line, roams } of calls) {
    for (const fact of tools.get(tool)?.requires ?? []) {
      const from = earliest.get(fact.name) ?? Infinity;
      if (fact.negated || held.has(fact.name) || from < (roams ? Infinity : node.end)) continue;
      const message = `${tool} requires ${showPattern(fact)}, which nothing before it establishes. ${advice(fact.name)}`;
      problems.push({ code: "unmet-precondition", line, message });
    }
  }
  for (const requirement of require) {
    const [tool, fact] = [toolbox.find(requirement), readFact(requirement)];
    const met = tool
      ? [...tools.values()].includes(tool)
      : !fact || fact.negated || held.has(fact.name) || earliest.has(fact.name);
    const message = `The run requires ${requirement}, and no call of the program ${tool ? "is to it" : "establishes it"}.`;
    if (!met) problems.push({ code: "unmet-goal", line: 1, message });
  }
  return problems;
}

/** A contract's expressions and functions, which only the gate can work out. */
export function unjudgedRules({ scriptName, rules }: ReadyTool, line: number): Report["warnings"] {
  return rules.map(({ text }) => ({
    line,
    message: `Not judged: ${scriptName} requires ${text}, which is tested when the call is made.`,
  }));
}
