// How a revised plan stands to the one before it.
import type { JournalEvent } from "../../core/events.js";
import type { Problem } from "../../core/problem.js";
import { readPlan } from "./read.js";
import { everyStep, type Plan, type Step } from "./steps.js";
import { spelled, toKnown } from "./terms.js";
import { type StepDraft, writePlan } from "./write.js";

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

/**
 * A run's plan, to save and run again. A revision holds only what remained, so the finished steps of the plans before
 * it go in front. The outlines of split steps are left out.
 */
export function planOfRun(events: readonly JournalEvent[]): string | undefined {
  const plans = new Map(events.flatMap((event) => (event.type === "plan" ? [[event.key, event] as const] : [])));
  const steps = events.filter((event) => event.type === "step");
  const last = [...plans.values()].findLast(({ key }) => !/(^|\/)step-\d+\//.test(key));
  if (!last?.revises) return last?.text;
  const finished = new Set(
    steps.flatMap(({ plan, line, status }) => (status === "done" || status === "skipped" ? [`${plan} ${line}`] : [])),
  );
  const whole = readPlan(last.text);
  let drafts: StepDraft[] = whole.steps;
  for (let earlier = plans.get(last.revises); earlier; earlier = plans.get(earlier.revises ?? "")) {
    const { key, text } = earlier;
    const again = new Set(drafts.flatMap(({ keys, title }) => [keys?.id, keys?.call ?? title]).filter(Boolean));
    const kept = readPlan(text).steps.filter(
      ({ line, keys, title }) =>
        finished.has(`${key} ${line}`) && !again.has(keys.id) && !again.has(keys.call ?? title),
    );
    drafts = [...kept, ...drafts];
  }
  return drafts.length === whole.steps.length ? last.text : writePlan({ ...whole, steps: drafts });
}
