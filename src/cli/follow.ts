// Carries a run on in front of a person: shows it live, asks what it waits for, and prints how it ended.
import type { Outcome } from "../core/outcome.js";
import type { Project, ProjectFlags } from "../project/project.js";
import type { Runner } from "../runtime/execution/runner.js";
import type { ResumeOptions } from "../runtime/execution/runs.js";
import type { FollowFlags } from "./flags.js";
import type { LiveView } from "./live.js";
import { printOutcome } from "./outcome.js";
import { throughTemporal } from "./temporal.js";
import { tell } from "./terminal.js";

export type Move = (runner: Runner, options: ResumeOptions) => Promise<Outcome>;

export async function runnerFor(project: Project, flags: FollowFlags): Promise<Runner> {
  return flags.temporal ? throughTemporal(await project.journal(), flags) : project.runner();
}

/** Gives the exit code. */
export async function follow(project: Project, flags: FollowFlags & ProjectFlags, first: Move): Promise<number> {
  const runner = await runnerFor(project, flags);
  const attended = process.stdin.isTTY && process.stderr.isTTY && !flags.json;
  const live = flags.quiet ? undefined : await (await import("./live.js")).liveView();
  let outcome = await watched(runner, flags, first, live);
  while (attended && outcome.status === "paused") {
    const move = await (await import("./prompts.js")).askAbout(outcome, project);
    if (!move) break;
    outcome = await watched(runner, flags, move, live);
  }
  const saved = await (await import("./plan-file.js")).savePlan(project, outcome);
  return printOutcome(outcome, flags, saved);
}

async function watched(runner: Runner, { temporal }: FollowFlags, move: Move, live?: LiveView): Promise<Outcome> {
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
    return await move(runner, { signal: interrupt.signal, onEvent: live?.hear });
  } finally {
    process.off("SIGINT", onSignal).off("SIGTERM", onSignal);
    live?.end();
  }
}
