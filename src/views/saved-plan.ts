import { scriptSpelling } from "../core/toolbox.js";
import { readPlan } from "../languages/plan/read.js";
import { type StepDraft, writePlan } from "../languages/plan/write.js";
import { withAssumptions } from "../strategies/plan/assumptions.js";
import type { RunHistory } from "./history.js";

/**
 * A run's plan, to save and run again. A revision holds only what remained, so the finished steps of the plans before
 * it go in front. The outlines of split steps are left out.
 */
export function planOfRun(history: RunHistory): string | undefined {
  const { calls, words, settings } = history.state;
  const text = joinRevisions(history);
  const first = history.events.find((event) => event.type === "plan" && !event.nested);
  // `planOnly` has put its checks in already, and a saved plan was written without reads.
  if (text === undefined || !first || readPlan(text).steps.some(({ keys }) => keys.digest)) return text;
  const planning = history.events.slice(0, history.events.indexOf(first));
  const reads = planning.flatMap((event) => (event.type === "result" && calls.get(event.key)) || []);
  const known = new Map(calls.all.map(({ tool, write }) => [scriptSpelling(tool), write === true]));
  return withAssumptions(text, {
    reads: reads.filter(({ status, aside, write }) => status === "ok" && !aside && !write),
    words,
    input: settings.input,
    describe: (tool) => ({ scriptName: scriptSpelling(tool), writes: known.get(tool) ?? true }),
  });
}

function joinRevisions({ state, steps }: RunHistory): string | undefined {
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
