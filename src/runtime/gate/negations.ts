// Facts start out false, so a negated fact that nothing can establish is a guard that lets everything through.
import { asList } from "../../core/contracts.js";
import { SurefootError } from "../../core/errors.js";
import { showPattern } from "../../core/facts.js";
import { whyNeverTrue } from "../../core/never-true.js";
import type { Toolbox } from "../../core/toolbox.js";

const HOLDS = /(?<![\w.$])holds\(\s*["'`]([^"'`$]+)["'`]/g;
const NEGATED_HOLDS = new RegExp(
  String.raw`(?:!|\bnot\s)[\s(]*${HOLDS.source}|${HOLDS.source}(?=[^()]*\)\s*(?:===?\s*false|!==?\s*true))`,
  "g",
);

/** `root` is the toolbox of the whole run. Its sub-agents share its facts, and each has probes of its own. */
export function checkNegations(root: Toolbox): void {
  for (const toolbox of root.withNested()) {
    const check = (owner: string, shown: string, name: string, arity?: number) => {
      const why = whyNeverTrue(name, arity, toolbox, root);
      if (why) throw new SurefootError("config", `${owner} requires ${shown}, which would always hold: ${why}`);
    };
    const checkSource = (owner: string, test: unknown) => {
      for (const [, name, compared = ""] of typeof test === "string" ? test.matchAll(NEGATED_HOLDS) : []) {
        check(owner, `not holds("${name ?? compared}", …)`, name ?? compared);
      }
    };
    for (const { name, requires, rules, definition } of toolbox.tools) {
      const owner = `The tool "${name}"`;
      for (const fact of requires) if (fact.negated) check(owner, showPattern(fact), fact.name, fact.terms.length);
      for (const { test } of rules) checkSource(owner, test);
      // Here it is the plain fact that lets everything through, as nobody is ever asked.
      for (const test of asList(definition.approval)) {
        for (const [, fact = ""] of typeof test === "string" ? test.matchAll(HOLDS) : []) {
          const why = whyNeverTrue(fact, undefined, toolbox, root);
          if (why)
            throw new SurefootError(
              "config",
              `The approval of the tool "${name}" tests a fact that never holds: ${why}`,
            );
        }
      }
    }
    for (const { name, test } of toolbox.probes.values()) checkSource(`The probe "${name}"`, test);
  }
}
