import { readPlan } from "../languages/plan/read.js";
import { type StepDraft, writePlan } from "../languages/plan/write.js";
import type { RunHistory } from "./history.js";

/**
 * A run's plan, to save and run again. A revision holds only what remained, so the finished steps of the plans before
 * it go in front. The outlines of split steps are left out.
 */
export function planOfRun({ state, steps }: RunHistory): string | undefined {
  const plans = [...state.notes.values()].filter((note) => note.type === "plan");
  const last = plans.findLast(({ nested }) => !nested);
  if (!last?.revises) return last?.text;
  const ended = [...steps.values()].filter(({ status }) => status === "done" || status === "skipped");
  const finished = new Set(ended.map(({ plan, line }) => `${plan} ${line}`));
  const revised = ({ revises }: typeof last) => plans.find(({ key }) => key === revises);
  const whole = readPlan(last.text);
  let drafts: StepDraft[] = whole.steps;
  for (let earlier = revised(last); earlier; earlier = revised(earlier)) {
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
