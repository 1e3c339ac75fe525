// Everything that can be known to be wrong with a plan before it runs, all at once.
import type { JsonObject } from "../../core/json.js";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import { suggest } from "../../core/nearest.js";
import type { Problem, Report } from "../../core/problem.js";
import type { ReadyTool, Toolbox } from "../../core/toolbox.js";
import { checkArguments } from "../program/arguments.js";
import { unjudgedRules } from "../program/preconditions.js";
import { inLineOrder } from "../program/problems.js";
import { type CheckOptions, checkContracts } from "./contracts.js";
import { checkFields } from "./fields.js";
import { listInputs } from "./inputs.js";
import { schedule, sorted } from "./schedule.js";
import { everyStep, type Plan, parsePlan, type Step } from "./steps.js";
import { checkWording } from "./wording.js";

export type { CheckOptions } from "./contracts.js";

export function checkPlan(text: string, toolbox: Toolbox, options: CheckOptions = {}): Promise<Report> {
  return checkParsed(parsePlan(text, options.results), toolbox, options);
}

export async function checkParsed(plan: Plan, toolbox: Toolbox, options: CheckOptions = {}): Promise<Report> {
  const report: Report = { problems: [...plan.problems], warnings: [...plan.warnings] };
  checkWording(plan, report);
  checkFields(plan.steps, toolbox, report);
  checkTurns(plan, options, report);
  const circles = circlesIn(plan.steps, toolbox);
  for (const step of everyStep(plan.steps)) {
    await checkStep(step, toolbox, options, report);
    if (options.input) checkInput(step, options.input, report);
    circles.push(...circlesIn(step.steps, toolbox));
  }
  // Steps that have no order have no "before" to reason about.
  if (circles.length === 0 && plan.steps.length > 0) await checkContracts(plan.steps, toolbox, options, report);
  return { problems: inLineOrder([...report.problems, ...circles]), warnings: inLineOrder(report.warnings) };
}

async function checkStep(step: Step, toolbox: Toolbox, { allows }: CheckOptions, { problems, warnings }: Report) {
  const find = (name: string, line: number): ReadyTool | undefined => {
    const tool = toolbox.find(name);
    if (tool && (!allows || allows(tool))) return tool;
    const names = toolbox.tools.filter(allows ?? (() => true)).map(({ scriptName }) => scriptName);
    const hint = suggest(name, names) || " There are no tools, so leave the step open.";
    problems.push({ code: "unknown-tool", line, message: `No tool "${name}".${hint}` });
    return undefined;
  };
  for (const name of step.tools ?? []) find(name, step.lines.tools ?? step.line);
  for (const key of ["call", "else", "undo"] as const) {
    const [call, line = step.line] = [step[key], step.lines[key]];
    const tool = call && find(call.tool, line);
    if (!call || !tool) continue;
    const message = await checkArguments(tool, call.args.node);
    if (message) problems.push({ code: "bad-arguments", line, message });
    warnings.push(...unjudgedRules(tool, line));
    if (key === "call" && step.undo && !step.else && !tool.writes) {
      warnings.push({ line, message: `${tool.scriptName} only reads, so this step's undo never runs.` });
    }
    if (key === "undo" && tool.requires.length > 0) {
      warnings.push({ line, message: "Not judged: an undo's preconditions depend on where the plan fails." });
    }
  }
  if (step.ticked)
    warnings.push({ line: step.line, message: "This step is ticked, but a tick is no evidence: it runs." });
  if (step.kind === "open") {
    warnings.push({ line: step.line, message: "Not judged: this step is open, so a model chooses its calls." });
  }
}

/** Each open step takes at least one model call, in each round of the loops around it. */
function checkTurns({ steps }: Plan, { turns = DEFAULT_LIMITS.turns }: CheckOptions, { warnings }: Report): void {
  const roundsOf = (step: Step | undefined): number => {
    const list = step?.for?.list.node;
    return step ? (list?.type === "ArrayExpression" ? list.elements.length : 1) * roundsOf(step.parent) : 1;
  };
  let [count, line] = [0, 0];
  for (const step of everyStep(steps)) {
    if (step.kind === "open") count += roundsOf(step);
    if (count > turns) line ||= step.line;
  }
  const message = `The plan has ${count} open steps, each of which takes a model call, but limits.turns allows ${turns}. Raise limits.turns, or split the plan.`;
  if (line > 0) warnings.push({ line, message });
}

function checkInput(step: Step, input: JsonObject, { problems }: Report): void {
  for (const { name, line } of listInputs(step)) {
    if (Object.hasOwn(input, name)) continue;
    const message = `The run has no input "${name}".${suggest(name, Object.keys(input))} Give it with --input ${name}=VALUE.`;
    problems.push({ code: "unknown-name", line, message });
  }
}

function circlesIn(steps: Step[], toolbox: Toolbox): Problem[] {
  // Only `after` can make a step wait for one below it.
  if (!steps.some(({ uses, line }) => [...uses].some((used) => used.line > line))) return [];
  return sorted(schedule(steps, toolbox)).circles.map((circle) => {
    const lines = circle.map(({ line }) => line).sort((a, b) => a - b);
    const culprit = circle.find(({ uses, line }) => [...uses].some((used) => used.line > line)) ?? (circle[0] as Step);
    const listed = lines.length > 8 ? `${lines.slice(0, 8).join(", ")}, …` : lines.join(", ");
    const fix = circle.every(({ after }) => after)
      ? 'Remove one "after".'
      : 'With no "after", a write waits for all above it and all below wait for it. Move this step down.';
    const message = `The steps on lines ${listed} wait for each other. ${fix}`;
    return { code: "cycle", line: culprit.lines.after ?? culprit.line, message };
  });
}
