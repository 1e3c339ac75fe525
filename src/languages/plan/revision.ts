// How a revised plan stands to the one before it.
import type { Problem } from "../../core/problem.js";
import { everyStep, type Plan, type Step } from "./steps.js";
import { spelled, toKnown } from "./terms.js";

/** A revision may change how a result is got, but not what is expected of it. */
export function droppedExpectations(unfinished: readonly Step[], revised: Plan): Problem[] {
  const spelling = (step: Step, skippable: string) => `${spellExpectation(step)} ${skippable}`;
  const kept = new Set([...everyStep(revised.steps)].map((step) => spelling(step, waysAround(step).join())));
  return unfinished
    .filter((old) => old.expect && !subsets(waysAround(old)).some((ways) => kept.has(spelling(old, ways.join()))))
    .map((old) => ({
      code: "unmet-goal",
      line: revised.steps.at(-1)?.line ?? 1,
      message: `The step "${old.title}" had "expect: ${old.keys.expect}". Keep it, on a step that is no easier to skip.`,
    }));
}

function spellExpectation({ expect, id }: Step): string {
  return expect ? spelled(toKnown(expect.node, (name) => (name === id ? { symbol: "result" } : undefined))) : "";
}

/** The keys, on a step or above it, by which its expectation may go untested. */
function waysAround(step: Step): string[] {
  const has = (at: Step | undefined, key: "optional" | "when" | "for"): boolean =>
    !!at && (!!at[key] || has(at.parent, key));
  return (["optional", "when", "for"] as const).filter((key) => has(step, key));
}

const subsets = (all: string[]) =>
  all.reduce<string[][]>((sets, one) => sets.flatMap((set) => [set, [...set, one]]), [[]]);
