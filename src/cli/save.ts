// `save` and `retry`: the commands that make more of a run that has ended.
import type { Command } from "commander";
import type { ProjectFlags } from "../project/project.js";
import { action } from "./action.js";
import { type FollowFlags, withFollow } from "./flags.js";
import { follow } from "./follow.js";
import { printJson, tell } from "./terminal.js";

export function register(program: Command): void {
  program
    .command("save")
    .description("turn a finished run into a plan or program that runs again with no model")
    .argument("<run>", "the run's id")
    .requiredOption("-o, --output <file>", "where to save it: a .md file for a plan, or a .js file for a program")
    .option("--force", "replace that file if it exists")
    .option("--model <name>", "the model that writes it")
    .action(
      action(async (project, flags: ProjectFlags & { output: string; force?: boolean }, id: string) => {
        const { saveRun } = await import("../project/routines/save-file.js");
        const { output: file, force } = flags;
        const saved = await saveRun(project, id, { file, force });
        if (flags.json) printJson("text" in saved ? { saved: true, file, ...saved } : { saved: false, ...saved });
        if ("why" in saved) tell(`Nothing was saved. ${saved.why}`);
        else
          tell(`Saved ${file}. It was tested only on the path that this run took, so read it before you rely on it.`);
        return "why" in saved ? 1 : 0;
      }),
    );

  const retry = program
    .command("retry")
    .description("carry on a plan or program that failed, with no model, keeping the writes that stand")
    .argument("<run>", "the run's id");
  withFollow(retry).action(
    action((project, flags: FollowFlags & ProjectFlags, id: string) =>
      follow(project, { ...flags, id }, (runner, options) => runner.retry(id, options)),
    ),
  );
}
