// `surefoot tools --learn`.
import { stringify } from "yaml";
import { learnTypes, MAX_RUNS } from "../project/learn-types.js";
import type { Project, ProjectFlags } from "../project/project.js";
import { print, printJson } from "./terminal.js";

export async function printLearnedTypes(project: Project, flags: ProjectFlags): Promise<number> {
  const types = await learnTypes(await project.journal(), (await project.agentConfig()).toolbox);
  const draft = { tools: Object.fromEntries([...types].map(([name, output]) => [name, { output }])) };
  if (flags.json) printJson(draft);
  else if (types.size === 0) print(`# No tool that lacks a result type has a result in the latest ${MAX_RUNS} runs.`);
  else {
    print("# Drafted from results. Read every key before you put this in the config, since models will see it.");
    print(stringify(draft).trimEnd());
  }
  return 0;
}
