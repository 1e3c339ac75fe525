import type { Command } from "commander";
import { SurefootError } from "../core/errors.js";
import { readText } from "../core/files.js";
import { showProblems } from "../core/problem.js";
import type { Toolbox } from "../core/toolbox.js";
import type { Project, ProjectFlags } from "../project/project.js";
import { sharedBy } from "../strategies/program/index.js";
import { action } from "./action.js";
import { type GivenFlags, withGiven } from "./flags.js";
import { print, printJson, tell } from "./terminal.js";

type Flags = GivenFlags & ProjectFlags & { mermaid?: boolean };

export function register(program: Command): void {
  const command = program
    .command("check")
    .description("find the problems of the policy, or of a plan, program or flowchart, without running it")
    .argument("[file]", "a plan (.md), a program (.js) or a flowchart (.mmd, .dot); without it, the config's policy")
    .option("--mermaid", "draw the plan as a Mermaid flowchart");
  withGiven(command).action(action(check));
}

async function check(project: Project, flags: Flags, file?: string): Promise<number> {
  if (file === undefined) {
    if (flags.mermaid) throw new SurefootError("usage", "--mermaid draws plans. Name the plan's file.");
    return (await import("./check-policy.js")).printPolicyCheck(project, flags);
  }
  const text = await readText(file);
  const { toolbox } = await project.agentConfig();
  const kind = await detectKind(file, text, toolbox);
  if (flags.mermaid && kind !== "plan")
    throw new SurefootError("usage", `--mermaid draws plans, and ${file} is a ${kind}.`);
  const { reportOn } = await import("../check.js");
  const functions = Object.keys(sharedBy(project.strategy).functions ?? {});
  const { problems, warnings } = await reportOn(text, toolbox, { ...flags, kind, functions, limits: project.limits });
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

async function detectKind(file: string, text: string, { tools }: Toolbox): Promise<"plan" | "program" | "flowchart"> {
  if (/\.[cm]?[jt]s$/i.test(file)) return "program";
  if (/\.(mmd|mermaid|dot|gv)$/i.test(file)) return "flowchart";
  // The parsers of flowcharts are slow to load.
  if (!/\b(flowchart|graph|digraph)\b/i.test(text)) return "plan";
  const { isMainlyFlowchart } = await import("../languages/flowchart/markdown.js");
  return (await isMainlyFlowchart(text, tools)) ? "flowchart" : "plan";
}
