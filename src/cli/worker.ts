// `worker` and `schedule`: the commands that exist only with Temporal.

import type { Command } from "commander";
import { SurefootError } from "../core/errors.js";
import { readText } from "../core/files.js";
import { showProblems } from "../core/problem.js";
import type { Project, ProjectFlags } from "../project/project.js";
import { prepareRun } from "../project/recipe.js";
import { action } from "./action.js";
import { type GivenFlags, wholeNumber, withGiven } from "./flags.js";
import { addressOption, serverOf, type TemporalFlags, throughTemporal } from "./temporal.js";
import { oneLine, print, printJson, tell } from "./terminal.js";

type WorkerFlags = TemporalFlags & ProjectFlags & { concurrency: number };
type ScheduleFlags = TemporalFlags & ProjectFlags & GivenFlags & { plan: string; cron: string; yes?: boolean };

export function register(program: Command): void {
  program
    .command("worker")
    .description("carry on the runs that are sent through Temporal")
    .addOption(addressOption())
    .option("--concurrency <runs>", "how many runs at once", wholeNumber, 100)
    .option("--model <provider:name>", "the model of every run, in place of the one that it names")
    .action(action(work));

  const schedule = program
    .command("schedule")
    .description("have Temporal run a saved plan at set times")
    .argument("<name>", "the schedule to make or replace")
    .requiredOption("--plan <file>", "the saved plan")
    .requiredOption("--cron <times>", 'when, such as "0 7 * * 1-5" (UTC) or "CRON_TZ=Asia/Tokyo 0 7 * * *"')
    .option("-y, --yes", "do not ask before writes, unless the config or provenance demands it")
    .addOption(addressOption());
  withGiven(schedule).action(action(schedulePlan));
}

async function work(project: Project, flags: WorkerFlags): Promise<number> {
  const server = serverOf(flags);
  const { installed } = await import("../adapters/temporal/server.js");
  const { DefaultLogger, Runtime } = await installed(import("@temporalio/worker"));
  const logger = new DefaultLogger("WARN", ({ message, meta }) =>
    tell(oneLine(meta?.workflowId ? `${meta.workflowId}: ${message}` : message)),
  );
  Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging: { filter: "WARN", forward: {} } } });

  // A worker that cannot work must fail now, and not fail every run that it is given.
  await (await project.journal()).list({ limit: 1 });
  await project.agentConfig();

  const stopper = new AbortController();
  const onSignal = () => {
    if (stopper.signal.aborted) process.exit(1);
    tell("Finishing the calls in flight, then handing the runs over. A second signal stops at once.");
    stopper.abort();
  };
  process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
  const { worker } = await import("../adapters/temporal/index.js");
  await worker({
    ...server,
    agent: await project.runner(),
    concurrency: flags.concurrency,
    signal: stopper.signal,
    onReady: () => tell(`Taking runs from Temporal at ${server.address}. Ctrl-C hands them over and stops.`),
  });
  if (flags.json) printJson({ stopped: true });
  return 0;
}

async function schedulePlan(project: Project, flags: ScheduleFlags, name: string): Promise<number> {
  const { cron, yes } = flags;
  const plan = await readText(flags.plan);
  // Only the workers need have the tools, so `surefoot check` is left to find what depends on them.
  const { problems } = (await import("../languages/plan/steps.js")).parsePlan(plan);
  if (problems.length > 0) throw new SurefootError("usage", showProblems(problems, plan, flags.plan));
  const sender = await throughTemporal(await project.journal(), flags);
  const { goal, options } = await prepareRun({ ...project.origin, plan }, { ...flags, file: flags.plan });
  await sender.schedule(name, goal, { ...options, cron });
  if (flags.json) printJson({ schedule: name, cron });
  else print(`Scheduled "${name}" for ${cron}.${yes ? "" : " Without --yes, each run pauses before it writes."}`);
  return 0;
}
