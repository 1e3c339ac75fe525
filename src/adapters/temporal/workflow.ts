// The workflow of one run. Temporal runs this file in its sandbox and replays it against stored histories, so it
// imports nothing but Temporal's own package, and a change to the order of its commands needs `patched`.
import {
  CancellationScope,
  condition,
  continueAsNew,
  defineSignal,
  isCancellation,
  proxyActivities,
  setHandler,
  workflowInfo,
} from "@temporalio/workflow";
import type { Reason, Status } from "../../core/outcome.js";

// All that Temporal's history ever holds: ids and fixed words, never a goal, an argument or a result.
export type Input = { heartbeatSeconds: number; template?: string };
export type Decision =
  | { request: string; verdict: "approved" | "denied" | "happened" | "not-happened" }
  // Asks for an edit to be checked. A worker of the first release ignores this verdict, and so approves nothing.
  | { request: string; verdict: "edited"; edit: string };
export type Stopped = { status: Status; reason: Reason | null };

/** Stored histories hold these names, so they never change. */
export type Activities = {
  /** Carries the run on until it pauses or ends. A scheduled run first copies the start of its `template`. */
  carryOn(work: { template?: string; decision?: Decision }): Promise<Stopped>;
  cancel(): Promise<void>;
};

/** The workflow's id is the run's. */
export async function surefootRun(input: Input): Promise<Stopped> {
  const timeout = input.heartbeatSeconds * 1000;
  const { carryOn, cancel } = proxyActivities<Activities>({
    heartbeatTimeout: timeout,
    scheduleToCloseTimeout: "30 days",
    // With these short waits a killed worker's run is taken within two time-outs, however many came before.
    retry: { initialInterval: timeout / 100, maximumInterval: timeout / 2 },
  });

  let woken = false;
  const decisions: Decision[] = [];
  // "wake" says that the journal has news. "decide" is for edits, and senders that cannot reach the journal.
  setHandler(defineSignal("wake"), () => {
    woken = true;
  });
  setHandler(defineSignal<[Decision]>("decide"), (decision) => void decisions.push(decision));
  const hasNews = () => woken || decisions.length > 0;

  try {
    for (;;) {
      woken = false;
      const stopped = await carryOn({ template: input.template, decision: decisions.shift() });
      if (stopped.status !== "paused" && !hasNews()) return stopped;
      await condition(hasNews);
      if (workflowInfo().continueAsNewSuggested && decisions.length === 0) await continueAsNew(input);
    }
  } catch (error) {
    if (isCancellation(error)) await CancellationScope.nonCancellable(cancel);
    throw error;
  }
}
