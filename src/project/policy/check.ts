// Finds the slips in a policy that no single call would show.

import { asList, type Contracts } from "../../core/contracts.js";
import { type FactPattern, showPattern } from "../../core/facts.js";
import { suggest } from "../../core/nearest.js";
import type { ReadyProbe, ReadyTool, Toolbox } from "../../core/toolbox.js";
import { isPattern, matchesPattern, places } from "../../core/with-contracts.js";
import { ANY } from "./stand-ins.js";
import { listUses } from "./uses.js";

export type PolicyFinding = {
  code: "unestablished-fact" | "uncallable-tool" | "unmatched-pattern" | "unguarded-write";
  /** The file and line of the contract, if it is from a config. */
  place?: string;
  message: string;
};

export type PolicyReport = { problems: PolicyFinding[]; warnings: PolicyFinding[] };

export function checkPolicy(toolbox: Toolbox, contracts: Contracts = {}): PolicyReport {
  const report: PolicyReport = { problems: [], warnings: [] };
  const finding = (code: PolicyFinding["code"], name: string, message: string): PolicyFinding => {
    const key = Object.hasOwn(contracts, name) ? name : Object.keys(contracts).find((one) => matchesPattern(one, name));
    return { code, place: places.get(contracts[key ?? ""] ?? {}), message };
  };
  const everyTool = toolbox.withNested().flatMap(({ tools }) => tools);
  const ensured = everyTool.flatMap(({ ensures }) => ensures.filter(({ negated }) => !negated));
  const known = [...new Set([...toolbox.probes.keys(), ...ensured.map(({ name }) => name)])];

  for (const owner of [...toolbox.tools, ...toolbox.probes.values()]) {
    const required = "requires" in owner ? owner.requires.filter(({ negated }) => !negated) : [];
    for (const name of new Set([...required.map((fact) => fact.name), ...listUses(owner).facts])) {
      if (known.includes(name)) continue;
      const message = `${owner.name} needs the fact "${name}", which no tool ensures and no probe tests.`;
      report.problems.push(finding("unestablished-fact", owner.name, message + suggest(name, known)));
    }
  }
  for (const [{ name }, why] of findUncallable(toolbox)) {
    report.problems.push(finding("uncallable-tool", name, `${name} can never be called: ${why}.`));
  }
  for (const pattern of Object.keys(contracts).filter(isPattern)) {
    if (toolbox.tools.some(({ name }) => matchesPattern(pattern, name))) continue;
    report.problems.push(finding("unmatched-pattern", pattern, `The pattern "${pattern}" matches no tool.`));
  }
  for (const { name } of toolbox.tools.filter((tool) => isUnguarded(tool) && !tool.name.includes(ANY))) {
    const message = `${name} is a write with no rule. Give it requires, approval or trusted, or mark it as a read.`;
    report.warnings.push(finding("unguarded-write", name, message));
  }
  return report;
}

/** `approval: false` is a rule too: somebody has thought about this write. */
function isUnguarded({ writes, preconditions, definition }: ReadyTool): boolean {
  return writes && preconditions.length === 0 && definition.approval === undefined && !definition.trusted?.length;
}

/** Starts from no facts, and lets in each tool whose facts the tools before it can establish. */
function findUncallable(toolbox: Toolbox): Map<ReadyTool, string> {
  const signature = ({ name, terms }: FactPattern) => `${name}/${terms.length}`;
  const reachable = new Set<string>();
  const reach = ({ ensures }: ReadyTool) => {
    for (const fact of ensures) if (!fact.negated) reachable.add(signature(fact));
  };
  for (const nested of toolbox.withNested().slice(1)) nested.tools.forEach(reach);
  const lacking = ({ requires }: ReadyTool) =>
    requires.find((fact) => !fact.negated && !toolbox.probes.has(fact.name) && !reachable.has(signature(fact)));
  const left = new Map(toolbox.tools.map((tool) => [tool, whyAlwaysRefused(tool, toolbox)]));
  for (let before = -1; before !== left.size; ) {
    before = left.size;
    for (const [tool, why] of left) {
      if (why || lacking(tool)) continue;
      left.delete(tool);
      reach(tool);
    }
  }
  const unreached = (tool: ReadyTool) =>
    `no tool that can be called ensures ${showPattern(lacking(tool) as FactPattern)}`;
  return new Map([...left].map(([tool, why]) => [tool, why ?? unreached(tool)]));
}

function whyAlwaysRefused(tool: ReadyTool, toolbox: Toolbox): string | undefined {
  const shown = tool.requires.map(showPattern);
  const both = shown.find((fact) => shown.includes(`not ${fact}`));
  if (both) return `it requires both ${both} and its opposite`;
  const probes = tool.requires.flatMap(({ name }): ReadyProbe | [] => toolbox.probes.get(name) ?? []);
  // Its `approval` may call such a tool too, but that only makes it ask.
  const rules = { ...tool, definition: { ...tool.definition, approval: undefined } };
  for (const { path } of [rules, ...probes].flatMap((owner) => listUses(owner).calls)) {
    const called = toolbox.find(path.join("."));
    if (called?.writes)
      return `a rule of it calls ${called.name}, which is a write. If it only reads, say effect: read`;
    if (asList(called?.definition.approval).some(Boolean))
      return `a rule of it calls ${called?.name}, which needs approval`;
  }
  return undefined;
}
