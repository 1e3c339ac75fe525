// A revision may get round a failure, but not round a condition.
import type { Json } from "../../core/json.js";
import type { Problem } from "../../core/problem.js";
import type { Toolbox } from "../../core/toolbox.js";
import { everyStep, type Plan, type Step } from "./steps.js";
import { type KnownNames, listConditions, spelled, toKnown } from "./terms.js";

/** What is left of the plan that is revised. */
export type Remainder = {
  /** The steps that failed or have not had their turn. */
  unfinished: readonly Step[];
  /** The steps that did not run because a `when` was false. */
  skipped?: readonly Step[];
  /** The steps whose `when` could not be worked out. It may be rewritten, but not dropped. */
  undecided?: ReadonlySet<Step>;
  /** The values of `input` and of the finished steps' ids. */
  values: (name: string) => Json | undefined;
};

export function loosenedConditions(old: Remainder, revised: Plan, toolbox: Toolbox): Problem[] {
  const steps = [...everyStep(revised.steps)];
  const renamed = new Set(steps.map(({ id }) => id));

  /** A condition that is known to hold decides nothing any more. */
  function holds({ when }: Step, values: Remainder["values"]): boolean {
    try {
      return Boolean(when?.evaluate(values));
    } catch {
      return false;
    }
  }
  const oldGuards = (step: Step) => guardsOf(step).filter((one) => !holds(one, old.values));
  const newGuards = (step: Step) =>
    guardsOf(step).filter((one) => !holds(one, (name) => (renamed.has(name) ? undefined : old.values(name))));

  function keepsGuards(before: Step, step: Step): boolean {
    const kept = new Set(guardsOf(step).flatMap(conditionsOf));
    const isKept = (guard: Step) =>
      old.undecided?.has(guard) ? kept.size > 0 : conditionsOf(guard).every((one) => kept.has(one));
    return oldGuards(before).every(isKept);
  }

  function addsGuards(before: Step, step: Step): boolean {
    if (guardsOf(before).some((guard) => old.undecided?.has(guard))) return false;
    const had = new Set(guardsOf(before).flatMap(conditionsOf));
    return newGuards(step).some((guard) => conditionsOf(guard).some((one) => !had.has(one)));
  }

  const problems: Problem[] = [];
  const writesOf = (step: Step) =>
    [step.call?.tool, step.else?.tool, ...(step.tools ?? [])]
      .map((name) => toolbox.find(name ?? ""))
      .filter((tool) => tool?.writes);
  const left = old.unfinished.map((step) => ({ step, tools: writesOf(step), args: argumentsOf(step), isOwed: true }));
  const passed = (old.skipped ?? []).map((step) => ({
    step,
    tools: writesOf(step),
    args: argumentsOf(step),
    isOwed: false,
  }));
  const earlier = [...left, ...passed].filter(({ tools }) => tools.length > 0);
  for (const step of steps) {
    for (const tool of writesOf(step)) {
      const args = argumentsOf(step);
      const alike = earlier.filter(({ tools }) => tools.includes(tool));
      // Other arguments may be only another spelling of a write that is still to come.
      const equal = alike.filter((one) => one.args === args);
      const meant = (equal.length > 0 ? equal : alike.filter(({ isOwed }) => isOwed)).map((one) => one.step);
      const [first] = meant;
      if (!first || meant.some((before) => keepsGuards(before, step))) continue;
      const keys = oldGuards(first).map(({ keys }) => `"when: ${keys.when}"`);
      const message = `The step "${first.title}" could write only under ${keys.join(" and ")}. Keep that condition, with the same ids, on this write.`;
      problems.push({ code: "unmet-goal", line: step.line, message });
    }
  }

  for (const before of old.unfinished) {
    // Where the old step had no `when` at all, the check of dropped expectations has spoken.
    if (!before.expect || guardsOf(before).length === 0) continue;
    const heirs = steps.filter((step) => spellExpectation(step) === spellExpectation(before));
    const [first] = heirs;
    if (!first || heirs.some((step) => !addsGuards(before, step))) continue;
    const message = `This "when" makes "expect: ${before.keys.expect}" easier to skip than it was. Keep the old condition, or none.`;
    problems.push({ code: "unmet-goal", line: first.lines.when ?? first.line, message });
  }
  return problems;
}

const lineage = (step: Step | undefined): Step[] => (step ? [...lineage(step.parent), step] : []);

/** The step and those around it that have a `when`. */
const guardsOf = (step: Step) => lineage(step).filter(({ when }) => when);

/** A loop's element means the same under any name. */
function namesAt(step: Step): KnownNames {
  const elements = lineage(step).flatMap((one) => one.for?.names ?? []);
  return (name) => (elements.includes(name) ? { symbol: `element ${elements.lastIndexOf(name)}` } : undefined);
}

function conditionsOf(step: Step): string[] {
  return step.when ? listConditions(step.when.node, namesAt(step)).map((condition) => condition.join(" is ")) : [];
}

const argumentsOf = (step: Step) => step.call && spelled(toKnown(step.call.args.node, namesAt(step)));

function spellExpectation({ expect, id }: Step): string | undefined {
  return expect && spelled(toKnown(expect.node, (name) => (name === id ? { symbol: "result" } : undefined)));
}
