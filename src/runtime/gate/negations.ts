// Facts start out false, so a negated fact that nothing can establish is a guard that lets everything through.
import { asList } from "../../core/contracts.js";
import { SurefootError } from "../../core/errors.js";
import { type FactPattern, showPattern } from "../../core/facts.js";
import { suggest } from "../../core/nearest.js";
import type { Toolbox } from "../../core/toolbox.js";

const NEGATED_HOLDS = /(?:!|\bnot\s)\s*holds\(\s*["'`]([^"'`$]+)["'`]/g;

/** `root` is the toolbox of the whole run. Its sub-agents share its facts, and each has probes of its own. */
export function checkNegations(root: Toolbox): void {
  for (const toolbox of root.withNested()) {
    const check = (owner: string, shown: string, name: string, arity?: number) => {
      const why = whyNeverTrue(name, arity, toolbox, root);
      if (why) throw new SurefootError("config", `${owner} requires ${shown}, which would always hold: ${why}`);
    };
    const checkSource = (owner: string, test: unknown) => {
      for (const [shown, name = ""] of typeof test === "string" ? test.matchAll(NEGATED_HOLDS) : []) {
        check(owner, `${shown}…)`, name);
      }
    };
    for (const { name, requires, rules, definition } of toolbox.tools) {
      const owner = `The tool "${name}"`;
      for (const fact of requires) if (fact.negated) check(owner, showPattern(fact), fact.name, fact.terms.length);
      for (const test of [...rules.map((rule) => rule.test), ...asList(definition.approval)]) checkSource(owner, test);
    }
    for (const { name, test } of toolbox.probes.values()) checkSource(`The probe "${name}"`, test);
  }
}

export function whyNeverTrue(name: string, arity: number | undefined, toolbox: Toolbox, root = toolbox) {
  if (toolbox.probes.has(name)) return undefined;
  const ensured: FactPattern[] = root.withNested().flatMap(({ tools }) => tools.flatMap(({ ensures }) => ensures));
  const named = ensured.filter((fact) => fact.name === name);
  if (named.some(({ terms }) => terms.length === (arity ?? terms.length))) return undefined;
  if (named[0]) return `the fact that is ensured is ${showPattern(named[0])}, with another number of arguments.`;
  const known = [...new Set([...toolbox.probes.keys(), ...ensured.map((fact) => fact.name)])];
  return `no tool ensures "${name}", and no probe tests it.${suggest(name, known)}`;
}
