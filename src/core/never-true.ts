import { type FactPattern, showPattern } from "./facts.js";
import { suggest } from "./nearest.js";
import type { Toolbox } from "./toolbox.js";

/** Why nothing can establish a fact, if that is so. `root` is the toolbox of the whole run, whose sub-agents share facts. */
export function whyNeverTrue(name: string, arity: number | undefined, toolbox: Toolbox, root = toolbox) {
  if (toolbox.probes.has(name)) return undefined;
  const ensured: FactPattern[] = root.withNested().flatMap(({ tools }) => tools.flatMap(({ ensures }) => ensures));
  const named = ensured.filter((fact) => fact.name === name);
  if (named.some(({ terms }) => terms.length === (arity ?? terms.length))) return undefined;
  if (named[0]) return `the fact that is ensured is ${showPattern(named[0])}, with another number of arguments.`;
  const known = [...new Set([...toolbox.probes.keys(), ...ensured.map((fact) => fact.name)])];
  return `no tool ensures "${name}", and no probe tests it.${suggest(name, known)}`;
}
