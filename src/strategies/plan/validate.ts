// The check of a plan's text against the run as it stands.
import type { Json } from "../../core/json.js";
import type { ReadyTool } from "../../core/toolbox.js";
import { checkParsed } from "../../languages/plan/check.js";
import { loosenedConditions } from "../../languages/plan/conditions.js";
import { droppedExpectations } from "../../languages/plan/revision.js";
import { everyStep, type Plan, parsePlan, type Step } from "../../languages/plan/steps.js";
import { worded } from "../../languages/program/problems.js";
import type { Run } from "../../runtime/run.js";

export type PlanCheckOptions = {
  allows(tool: ReadyTool): boolean;
  require: readonly string[];
  /** The results of the plans that this one revises, and their steps that have not finished. */
  results?: ReadonlyMap<string, Json>;
  unfinished?: readonly Step[];
  skipped?: readonly Step[];
  undecided?: ReadonlySet<Step>;
  /** Whether it will run in a later run, which has none of this one's facts and input. */
  later?: boolean;
};

/** The plan, and its problems in words if it has any. They are recorded, since they depend on the facts of the moment. */
export async function validate(
  run: Run,
  text: string,
  checkOptions: PlanCheckOptions,
): Promise<{ plan: Plan; problems: string | null }> {
  const { allows, results, unfinished = [], skipped, undecided, later } = checkOptions;
  const plan = parsePlan(text, results);
  const problems = await run.record("check", async () => {
    const { calls } = run.state;
    const { facts } = calls;
    const done = (name: string) => calls.hasCalled(run.toolbox.find(name)?.name ?? name);
    const now = later
      ? {}
      : {
          facts,
          rootToolbox: run.scoped.rootToolbox,
          input: run.scriptInput,
          require: checkOptions.require.filter((name) => !done(name)),
        };
    const report = await checkParsed(plan, run.toolbox, { allows, require: checkOptions.require, results, ...now });
    const values = (name: string) => (name === "input" ? run.scriptInput : results?.get(name));
    const loosened = loosenedConditions({ unfinished, skipped, undecided, values }, plan, run.toolbox);
    return worded([...report.problems, ...droppedExpectations(unfinished, plan), ...loosened], text) || null;
  });
  return { plan, problems };
}

/** The writes that a plan names. An open step that names no tools asks for each write when it comes to it. */
export function listWrites(plan: Plan, run: Run): string[] {
  const names = [...everyStep(plan.steps)].flatMap((step) => [
    step.call?.tool,
    step.else?.tool,
    ...(step.tools ?? []),
    step.undo?.tool,
  ]);
  const tools = names.map((name) => run.toolbox.find(name ?? ""));
  return [...new Set(tools.flatMap((tool) => (tool?.writes ? [tool.name] : [])))];
}
