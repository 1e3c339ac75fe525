import type { Command } from "commander";
import type { Project, ProjectFlags } from "../project/project.js";
import type { Skip } from "../project/setup.js";

/**
 * A command's action, with the project open around it. `work` gets the command's arguments, and gives its exit code
 * unless that is 0. `skip` names the sections of the config that it has no use for.
 */
export function action<Flags, Args extends unknown[] = []>(
  work: (project: Project, flags: Flags & ProjectFlags, ...args: Args) => Promise<number | undefined>,
  skip?: Skip,
): (this: Command) => Promise<void> {
  return async function () {
    const flags = this.optsWithGlobals() as Flags & ProjectFlags;
    const project = await (await import("../project/project.js")).openProject(flags, skip);
    try {
      process.exitCode = (await work(project, flags, ...(this.processedArgs as Args))) ?? 0;
    } finally {
      await project.close();
    }
  };
}
