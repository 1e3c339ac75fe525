// `ui`: the web app.
import type { Command } from "commander";
import type { Project, ProjectFlags } from "../project/project.js";
import { action } from "./action.js";
import { portNumber } from "./flags.js";
import { onlyRecords, runnerFor } from "./follow.js";
import { savePlan } from "./plan-file.js";
import { addressOption, type TemporalFlags } from "./temporal.js";
import { print, printJson, tell } from "./terminal.js";

export function register(program: Command): void {
  program
    .command("ui")
    .description("open the web app: follow runs, edit plans, and approve what waits")
    .option("--port <number>", "the port on 127.0.0.1; 0 takes any free one", portNumber, 4747)
    .option("--model <provider:name>", "the model of the runs that start in the app")
    .addOption(addressOption())
    .action(action(serve));
}

async function serve(project: Project, flags: { port: number } & ProjectFlags & TemporalFlags): Promise<number> {
  const { port, json, model } = flags;
  const { startServer } = await import("../server/index.js");
  const { url, token, close } = await startServer(
    {
      folder: project.folder,
      journal: await project.journal(),
      runner: await runnerFor(project, flags),
      recorderFor: async (id) => ((await onlyRecords(project, flags, id)) ? project.runner() : undefined),
      requireName: project.approvals?.requireName ?? false,
      saveRun: async (id, file) => (await import("../project/routines/save-file.js")).saveRun(project, id, { file }),
      recipe: { ...project.origin, model },
      toolbox: async () => (await project.agentConfig()).toolbox,
      stopped: (outcome) => savePlan(project, outcome),
    },
    port,
  );
  const ended = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  if (json) printJson({ url, token });
  else {
    print(url);
    tell("Open this address in a browser. Whoever has it can approve writes. Ctrl-C stops the app.");
  }
  await ended;
  await close();
  return 0;
}
