import { setTimeout as sleep } from "node:timers/promises";
import type { WorkflowHandle } from "@temporalio/client";
import { errorMessage, SurefootError } from "../../core/errors.js";
import type { JournalEvent } from "../../core/events.js";
import type { Journal } from "../../core/journal.js";
import type { ResumeOptions } from "../../runtime/execution/runs.js";

const POLL_MS = 200;
/** After this many looks at a silent journal, Temporal is asked what holds the run up. */
const QUIET_POLLS = 15;

/**
 * Tells the events after the first `skip` as workers record them, until the run stops for any reason but a handover.
 * An abort ends only the following: the run goes on.
 */
export async function follow(journal: Journal, workflow: WorkflowHandle, skip: number, options: ResumeOptions) {
  const id = workflow.workflowId;
  let seen = skip;
  let last: JournalEvent | undefined;
  await watch(workflow, options, async () => {
    const events = await journal.read(id, seen);
    for (const event of events) if (!isHandover(event)) options.onEvent?.(event);
    seen += events.length;
    last = events.at(-1) ?? last;
    // Its owner must have let go, or a decision made at once would find the run busy.
    if (last?.type === "stop" && !isHandover(last) && !(await journal.isOwned(id))) return "over";
    return events.length > 0 ? "news" : "quiet";
  });
}

/** Looks until the wait is over, the workflow has closed or a signal aborts. Tells what holds the workflow up. */
export async function watch(
  workflow: WorkflowHandle,
  options: ResumeOptions,
  look: () => Promise<"over" | "news" | "quiet">,
): Promise<void> {
  let told: string | undefined;
  let closed = false;
  for (let quiet = 1; ; quiet++) {
    const seen = await look();
    if (seen === "over" || closed || isAborted(options)) return;
    if (seen === "news") quiet = 1;
    if (quiet % QUIET_POLLS === 0) {
      const news = await readNews(workflow);
      closed = news.closed;
      if (news.text && news.text !== told) options.onEvent?.({ type: "progress", key: "", text: news.text });
      told = news.text;
    }
    await sleep(POLL_MS);
  }
}

export function isAborted({ signal, drain }: ResumeOptions): boolean {
  return Boolean(signal?.aborted || drain?.aborted);
}

function isHandover(event: JournalEvent): boolean {
  return event.type === "stop" && event.reason === "interrupted";
}

async function readNews(workflow: WorkflowHandle): Promise<{ closed: boolean; text?: string }> {
  const described = await workflow.describe().catch(() => undefined);
  if (!described) return { closed: false, text: "Waiting for Temporal to answer." };
  const { status, taskQueue, raw } = described;
  if (status.name === "COMPLETED" || status.name === "CANCELLED") return { closed: true };
  if (status.name !== "RUNNING" && status.name !== "CONTINUED_AS_NEW") {
    const why = await workflow.result().catch((error) => errorMessage(error.cause?.cause ?? error));
    const message = `Temporal gave up on the run "${workflow.workflowId}": ${why} Resume it once that is fixed.`;
    throw new SurefootError("config", message);
  }
  const [activity] = raw.pendingActivities ?? [];
  if (activity?.lastFailure?.applicationFailureInfo?.type)
    return { closed: false, text: activity.lastFailure.message ?? "" };
  const waits = activity ? !activity.lastStartedTime?.seconds : Boolean(raw.pendingWorkflowTask);
  return { closed: false, text: waits ? `Waiting for a worker on the task queue "${taskQueue}".` : undefined };
}
