import { type AgentOptions, resolveAgent } from "./agent.js";
import { type JsonObject, toJson } from "./core/json.js";
import type { Report } from "./core/problem.js";
import type { Toolbox } from "./core/toolbox.js";
import { checkRequirements } from "./runtime/audit/audit.js";

export type CheckOptions = Pick<AgentOptions, "tools" | "contracts" | "probes" | "limits"> & {
  /** What the text is. A plan, by default. */
  kind?: "plan" | "program" | "flowchart";
  /** Tools that it must call, and facts that must hold at its end. */
  require?: string[];
  /** With this, a use of `input` that it does not hold is a problem. */
  input?: Record<string, unknown>;
  /** For a program, the names of the functions that it is given. */
  functions?: string[];
};

/** Finds every problem of a plan, program or flowchart, and calls no tool. */
export async function check(text: string, options: CheckOptions = {}): Promise<Report> {
  const { tools, contracts, probes } = options;
  return reportOn(text, (await resolveAgent({ tools, contracts, probes })).toolbox, options);
}

export async function reportOn(text: string, toolbox: Toolbox, options: CheckOptions): Promise<Report> {
  const { kind, require, input, functions } = options;
  checkRequirements(require ?? [], toolbox);
  const given = { require, input: input && (toJson(input) as JsonObject) };
  if (kind === "flowchart") return (await import("./languages/flowchart/check.js")).checkFlowchart(text, toolbox);
  if (kind === "program")
    return (await import("./languages/program/check.js")).checkProgram(text, toolbox, { ...given, functions });
  return (await import("./languages/plan/check.js")).checkPlan(text, toolbox, {
    ...given,
    turns: options.limits?.turns,
  });
}
