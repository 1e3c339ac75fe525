import { asList, type Contract, type Contracts, checkContract } from "./contracts.js";
import { SurefootError } from "./errors.js";
import { suggest } from "./nearest.js";
import type { Tool } from "./tool.js";

/** The file and line of each contract that was read from a config. */
export const places = new WeakMap<Contract, string>();

/** A pattern adds to these. Its other keys are set, unless the tool's own entry sets them. */
const ADDED = ["requires", "ensures", "trusted", "expect", "approval"] as const;

export const isPattern = (name: string): boolean => name.includes("*");

export function matchesPattern(pattern: string, name: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return name === first;
  if (!name.startsWith(first)) return false;
  let at = first.length;
  for (const part of rest) {
    const found = name.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return name.length - last.length >= at && name.endsWith(last);
}

/** The tools, with each key of a tool's contract in place of its own, and with what the patterns add. */
export function withContracts(tools: readonly Tool[], contracts: Contracts = {}): Tool[] {
  const names = tools.map(({ name }) => name);
  const byName = new Map<string, Contract>();
  const patterns: [string, Contract][] = [];
  for (const [name, contract] of Object.entries(contracts)) {
    if (!contract) continue;
    const place = places.has(contract) ? `${places.get(contract)}: ` : "";
    checkContract(`${place}The contract for "${name}"`, contract);
    if (names.includes(name)) byName.set(name, contract);
    else if (isPattern(name)) patterns.push([name, contract]);
    else {
      // A contract that held no tool would leave that tool unguarded.
      const renamed = names.filter((known) => known.endsWith(`.${name}`) || name.endsWith(`.${known}`));
      const hint = renamed.length > 0 ? ` Did you mean "${renamed.join('" or "')}"?` : suggest(name, names);
      throw new SurefootError("config", `${place}There is a contract for "${name}", but no such tool.${hint}`);
    }
  }
  return tools.map((tool) => {
    const matching = patterns.filter(([pattern]) => matchesPattern(pattern, tool.name)).map(([, one]) => one);
    const own = { ...tool, ...byName.get(tool.name) };
    const merged: Tool = Object.assign({}, tool, ...matching, byName.get(tool.name));
    for (const key of ADDED) {
      if (!matching.some((one) => one[key] !== undefined)) continue;
      const all = new Set([...matching, own].flatMap((one) => asList<unknown>(one[key])));
      Object.assign(merged, { [key]: [...all] });
    }
    return merged;
  });
}
