// `run` and `plan`: the commands that start a run.
import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import { SurefootError } from "../core/errors.js";
import { readAttachment, readText } from "../core/files.js";
import type { Project, ProjectFlags } from "../project/project.js";
import { type NewRun, prepareRun, type Recipe, STRATEGY_NAMES } from "../project/recipe.js";
import { action } from "./action.js";
import {
  type AttachFlags,
  type FollowFlags,
  type GivenFlags,
  wholeNumber,
  withAttach,
  withFollow,
  withGiven,
} from "./flags.js";
import { follow } from "./follow.js";
import { tell } from "./terminal.js";

type StartFlags = GivenFlags & AttachFlags & FollowFlags & { id?: string; yes?: boolean };
type RunFlags = StartFlags & Omit<Recipe, "planOnly">;

export function register(program: Command): void {
  const run = program
    .command("run")
    .description("work on a goal, or run a saved plan, program or workflow")
    .argument("[goal]", "what should be done")
    .addOption(new Option("--strategy <name>", "how to plan (default: react)").choices(STRATEGY_NAMES))
    .addOption(new Option("--plan <file>", "run a saved Markdown plan").conflicts(["program", "workflow"]))
    .addOption(new Option("--program <file>", "run a saved program").conflicts("workflow"))
    .option("--workflow <file>", "hold the model to a Mermaid or DOT flowchart")
    .option("--repair", "let the model revise a saved plan or program when it fails")
    .option("--votes <count>", "for --strategy program: sample this many, and take the usual result", wholeNumber)
    .option("--verify", "have a separate look back judge the work")
    .option("--until <command>", "done only if this command then exits with 0")
    .option("--until-seconds <seconds>", "that command's time limit (default: 600)", wholeNumber)
    .option("--reflect <trials>", "try up to this often, with a lesson from each failed trial", wholeNumber)
    .option("--scope <name>", "whose lessons to use and keep")
    .option("--id <run>", "start the run of this id, or resume it, or print its outcome")
    .option("-y, --yes", "do not ask before writes, unless the config or provenance demands it");
  withFollow(withAttach(withGiven(run))).action(action(runGoal));

  const plan = program
    .command("plan")
    .description("explore with reads only, and write a plan to edit, check and run")
    .argument("<goal>", "what should be done")
    .addOption(new Option("--strategy <name>", "write a plan (the default) or a program").choices(["plan", "program"]))
    .option("-o, --output <file>", "where to save the plan (default: print it)")
    .option("--force", "replace that file if it exists")
    .option("--id <run>", "the id of the planning run");
  withFollow(withAttach(withGiven(plan))).action(action(planGoal));
}

async function runGoal(project: Project, flags: RunFlags & ProjectFlags, goal: string | undefined): Promise<number> {
  const { strategy, repair, verify, reflect, scope, until, untilSeconds, votes } = flags;
  const kind = (["plan", "program", "workflow"] as const).find((name) => flags[name] !== undefined);
  const file = kind && flags[kind];
  if (kind && strategy && strategy !== (kind === "workflow" ? "react" : kind)) {
    throw new SurefootError("usage", `--${kind} is a strategy of its own, so leave out --strategy ${strategy}.`);
  }
  if (!kind && goal !== undefined && /\.(md|markdown|m?js)$/i.test(goal) && existsSync(goal)) {
    const flag = /js$/i.test(goal) ? "--program" : "--plan";
    throw new SurefootError("usage", `${goal} is a file, not a goal. To run it, put ${flag} before its name.`);
  }
  const idle = [
    repair && kind !== "plan" && kind !== "program" && "--repair needs --plan FILE or --program FILE.",
    votes !== undefined && (strategy !== "program" || kind) && "--votes needs --strategy program.",
    scope !== undefined && !reflect && "--scope needs --reflect.",
    untilSeconds !== undefined && until === undefined && "--until-seconds needs --until.",
  ].find(Boolean);
  if (idle) throw new SurefootError("usage", idle);
  if (reflect === 0) throw new SurefootError("usage", "--reflect needs at least 1 trial.");
  const recipe: Recipe = { strategy, repair, verify, reflect, scope, until, untilSeconds, votes };
  if (kind && file !== undefined) recipe[kind] = await readText(file);
  if (goal === undefined && (file === undefined || kind === "workflow")) {
    throw new SurefootError("usage", 'Give a goal, as in: surefoot run "List what is short". Or give --plan FILE.');
  }
  return start(project, { ...flags, goal, file }, recipe);
}

async function planGoal(
  project: Project,
  flags: StartFlags & ProjectFlags & { output?: string; force?: boolean; strategy?: Recipe["strategy"] },
  goal: string,
): Promise<number> {
  const { output: file, force, strategy, require = [] } = flags;
  if (file !== undefined && !force && existsSync(file)) {
    throw new SurefootError("usage", `${file} exists already. Choose another name, or add --force.`);
  }
  // Nothing runs while planning, so the requirements are for the plan's check and not for the run's audit.
  return start(project, { ...flags, goal, require: [] }, { strategy, planOnly: { require, file, force } });
}

async function start(
  project: Project,
  flags: NewRun & AttachFlags & FollowFlags & ProjectFlags,
  recipe: Recipe,
): Promise<number> {
  const { id, model, attach = [] } = flags;
  const files = await Promise.all(attach.map(readAttachment));
  const { goal, options } = await prepareRun({ ...recipe, ...project.origin, model }, flags);
  const [first] = id === undefined ? [] : await (await project.journal()).read(id);
  if (first && !flags.quiet) tell(`The run "${id}" exists, and keeps the goal and the options that it started with.`);
  return follow(project, flags, (runner, following) => runner.run(goal, { ...following, ...options, files }));
}
