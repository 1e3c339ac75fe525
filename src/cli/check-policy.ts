// `surefoot check` with no file.
import { resolveAgent } from "../agent.js";
import { SurefootError } from "../core/errors.js";
import { checkPolicy, type PolicyFinding } from "../project/policy/check.js";
import { namedTools, withParameters } from "../project/policy/stand-ins.js";
import type { Project, ProjectFlags } from "../project/project.js";
import { print, printJson } from "./terminal.js";

/** Gives the exit code. */
export async function printPolicyCheck(project: Project, flags: ProjectFlags): Promise<number> {
  if (!project.policy)
    throw new SurefootError("usage", "There is no config to check. Name one with --config, or name a file.");
  const { servers, contracts, probes } = project.policy;
  // A config that is kept for auditing logs has no servers to list its tools.
  const hasNoTools = servers !== undefined && Object.keys(servers).length === 0;
  const policy = { contracts, probes };
  const { toolbox } = hasNoTools
    ? await resolveAgent({ ...policy, tools: await withParameters(await namedTools(policy), [], policy) })
    : await project.agentConfig();
  const { problems, warnings } = checkPolicy(toolbox, contracts);
  if (flags.json) printJson({ problems, warnings });
  else {
    if (hasNoTools)
      print("note: The config has no servers, so its patterns and the names of tools and parameters are not checked.");
    for (const warning of warnings) print(show(warning, "note: "));
    for (const problem of problems) print(show(problem));
    print(problems.length === 1 ? "1 problem." : `${problems.length || "No"} problems.`);
  }
  return problems.length > 0 ? 1 : 0;
}

const show = ({ code, place, message }: PolicyFinding, label = "") =>
  `${place ? `${place}: ` : ""}${label}${message} [${code}]`;
