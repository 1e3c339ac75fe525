import type { Command } from "commander";
import { SurefootError } from "../core/errors.js";
import { showProblems } from "../core/problem.js";
import { readText } from "../project/files.js";
import type { Project, ProjectFlags } from "../project/project.js";
import { sharedBy } from "../strategies/program/index.js";
import { action } from "./action.js";
import { type GivenFlags, withGiven } from "./flags.js";
import { print, printJson, tell } from "./terminal.js";

type Flags = GivenFlags & ProjectFlags & { mermaid?: boolean };

export function register(program: Command): void {
  const command = program
    .command("check")
    .description("find the problems of a plan, program or flowchart without running it")
    .argument("<file>", "a plan (.md), a program (.js) or a flowchart (.mmd, .dot)")
    .option("--mermaid", "draw the plan as a Mermaid flowchart");
  withGiven(command).action(action(check));
}

async function check(project: Project, flags: Flags, file: string): Promise<number> {
  const text = await readText(file);
  const kind = await detectKind(file, text);
  if (flags.mermaid && kind !== "plan")
    throw new SurefootError("usage", `--mermaid draws plans, and ${file} is a ${kind}.`);
  const { reportOn } = await import("../check.js");
  const { toolbox } = await project.agentConfig();
  const functions = Object.keys(sharedBy(project.strategy).functions ?? {});
  const { problems, warnings } = await reportOn(text, toolbox, { ...flags, kind, functions });
  const mermaid = flags.mermaid ? (await import("../languages/plan/draw.js")).drawPlan(text, toolbox) : undefined;
  if (flags.json) printJson({ problems, warnings, mermaid });
  else {
    // The drawing has standard output to itself, so that it can go to a file.
    const say = mermaid === undefined ? print : tell;
    if (mermaid !== undefined) print(mermaid.trimEnd());
    for (const { line, message } of warnings) say(`${file}:${line}: note: ${message}`);
    if (problems.length > 0) say(showProblems(problems, text, file));
    say(problems.length === 1 ? "1 problem." : `${problems.length || "No"} problems.`);
  }
  return problems.length > 0 ? 1 : 0;
}

async function detectKind(file: string, text: string): Promise<"plan" | "program" | "flowchart"> {
  if (/\.[cm]?[jt]s$/i.test(file)) return "program";
  if (/\.(mmd|mermaid|dot|gv)$/i.test(file)) return "flowchart";
  // A plan may be illustrated with a flowchart, and a flowchart's file may hold a list, but not one with keys.
  if (!/\b(flowchart|graph|digraph)\b/i.test(text)) return "plan";
  const { steps } = (await import("../languages/plan/read.js")).readPlan(text);
  if (steps.some(({ keys, steps: nested }) => Object.keys(keys).length + nested.length > 0)) return "plan";
  const { isFlowchart } = await import("../languages/flowchart/read.js");
  return [text, ...text.split(/^\s*(?:```|~~~).*$/m)].some(isFlowchart) ? "flowchart" : "plan";
}
