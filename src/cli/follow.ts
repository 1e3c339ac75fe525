// Executes a run in the terminal: shows it live, asks what it waits for, and prints how it ended.

import type { Outcome } from "../core/outcome.js";
import type { Project, ProjectFlags } from "../project/project.js";
import type { Runner } from "../runtime/execution/runner.js";
import type { ResumeOptions } from "../runtime/execution/runs.js";
import { SESSION_STRATEGIES } from "../runtime/session/engine.js";
import type { FollowFlags } from "./flags.js";
import { printOutcome, showPending } from "./outcome.js";
import { throughTemporal } from "./temporal.js";
import { print, printJson, tell } from "./terminal.js";

export type Move = (runner: Runner, options: ResumeOptions & { by?: string }) => Promise<Outcome>;

export async function runnerFor(project: Project, flags: FollowFlags): Promise<Runner> {
  return flags.temporal ? throughTemporal(await project.journal(), flags) : project.runner();
}

/** Whether neither this process nor a worker can carry the run on, so that a decision on it is only recorded. */
export async function onlyRecords(project: Project, { temporal }: FollowFlags, id: string): Promise<boolean> {
  const [start] = temporal ? await (await project.journal()).read(id) : [];
  // Temporal's workers have the tools of any run but a session.
  const hasWorkers = start?.type === "start" && !SESSION_STRATEGIES.includes(start.settings.recipe?.strategy);
  return !hasWorkers && project.onlyRecords(id);
}

/** A new run may have no `id` yet. */
type Flags = FollowFlags & ProjectFlags & { id?: string; by?: string };

/** Returns the exit code. */
export async function follow(project: Project, flags: Flags, first: Move): Promise<number> {
  const runner = await runnerFor(project, flags);
  const attended = process.stdin.isTTY && process.stderr.isTTY && !flags.json;
  let outcome = await watch(project, runner, flags, first);
  while (attended && outcome.status === "paused") {
    const move = await (await import("./prompts.js")).askAbout(outcome, project);
    if (!move) break;
    outcome = await watch(project, runner, { ...flags, id: outcome.id }, move);
  }
  const saved = await (await import("./plan-file.js")).savePlan(project, outcome);
  return printOutcome(outcome, flags, saved);
}

/** As `follow`, but where the run's own program has to carry it on, it only records the decision. */
export async function decideAndFollow(project: Project, flags: Flags & { id: string }, decide: Move): Promise<number> {
  const { id, by } = flags;
  if (!(await onlyRecords(project, flags, id))) return follow(project, flags, decide);
  const outcome = await decide(await project.runner(), { by });
  if (flags.json) printJson(outcome);
  else
    print(
      [`Recorded. The program that owns the run "${id}" acts on it.`, ...outcome.pending.map(showPending)].join("\n\n"),
    );
  return 0;
}

async function watch(project: Project, runner: Runner, { id, by, quiet, temporal }: Flags, move: Move) {
  const live = quiet ? undefined : await (await import("./live.js")).liveView(await project.journal(), id);
  const interrupt = new AbortController();
  const onSignal = () => {
    // The journal is whole at every moment, so a second Ctrl-C loses nothing.
    if (interrupt.signal.aborted) process.exit(1);
    interrupt.abort();
    live?.end();
    tell(temporal ? "The run goes on with its worker." : "Stopping…");
  };
  process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
  try {
    return await move(runner, { ...(by !== undefined && { by }), signal: interrupt.signal, onEvent: live?.hear });
  } finally {
    process.off("SIGINT", onSignal).off("SIGTERM", onSignal);
    live?.end();
  }
}
