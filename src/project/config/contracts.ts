import { SurefootError } from "../../core/errors.js";
import { suggest } from "../../core/nearest.js";
import type { Contract, Tool } from "../../core/tool.js";

/** The file and line of each contract that was read from a config. */
export const places = new WeakMap<Contract, string>();

/** The tools, with each key of a contract in place of the tool's own. */
export function withContracts(tools: readonly Tool[], contracts: Record<string, Contract> = {}): Tool[] {
  const names = tools.map(({ name }) => name);
  const byName = new Map(Object.entries(contracts));
  for (const [name, contract] of byName) {
    // A contract that held no tool would leave that tool unguarded.
    if (names.includes(name)) continue;
    const place = places.has(contract) ? `${places.get(contract)}: ` : "";
    const renamed = names.filter((known) => known.endsWith(`.${name}`) || name.endsWith(`.${known}`));
    const hint = renamed.length > 0 ? ` Did you mean "${renamed.join('" or "')}"?` : suggest(name, names);
    throw new SurefootError("config", `${place}There is a contract for "${name}", but no such tool.${hint}`);
  }
  return tools.map((tool) => ({ ...tool, ...byName.get(tool.name) }));
}
