import { ApplicationFailure, Context } from "@temporalio/activity";
import { type ErrorCode, errorMessage, SurefootError } from "../../core/errors.js";
import type { Outcome } from "../../core/outcome.js";
import type { Runner } from "../../runtime/execution/runner.js";
import type { ResumeOptions } from "../../runtime/execution/runs.js";
import { answerEdit, isRefusal } from "./edits.js";
import type { Activities, Decision } from "./workflow.js";

/** An error's own words may quote a prompt or a result, so they go to the worker's log, and the history gets these. */
const FAILURES: Partial<Record<ErrorCode, string>> = {
  busy: "Another process still owns the run.",
  journal: "A worker cannot use the journal. Its log says why.",
  "not-found": "The worker's journal has no such run. Give the worker and the sender the same journal.",
  replay: "The worker's strategy or tools differ from what the run recorded. Its log says how.",
};

export function createActivities(agent: Runner): Activities {
  return {
    carryOn: ({ template, decision }) =>
      beating(async (id, options) => {
        if (decision !== undefined && !(await decide(agent, id, decision))) {
          // To resume a run that still waits would only keep it busy for whoever tries again.
          const shown = await agent.show(id).catch(() => undefined);
          if (shown?.status === "paused") return { status: shown.status, reason: shown.reason };
        }
        const { status, reason } = await (template ? runLike(agent, template, id, options) : agent.resume(id, options));
        if (reason !== "interrupted") return { status, reason };
        throw ApplicationFailure.create({
          message: "The worker handed the run over.",
          nextRetryDelay: 1,
          category: "BENIGN",
        });
      }),
    cancel: () =>
      beating(async (id) => {
        // A scheduled run can be cancelled before its start is recorded.
        await agent.cancel(id).catch((error) => (error.code === "not-found" ? undefined : Promise.reject(error)));
      }),
  };
}

async function beating<T>(work: (id: string, options: ResumeOptions) => Promise<T>): Promise<T> {
  const context = Context.current();
  const { workflowExecution, heartbeatTimeoutMs = 10_000 } = context.info;
  const timer = setInterval(() => context.heartbeat(), heartbeatTimeoutMs / 5);
  // Only a cancelled run has its calls cut short. A worker that stops, or was given up on, lets them finish.
  const cancelled = new AbortController();
  context.cancelled.catch(() => context.cancellationDetails?.cancelRequested && cancelled.abort());
  try {
    return await work(workflowExecution?.workflowId ?? "", {
      signal: cancelled.signal,
      drain: context.cancellationSignal,
    });
  } catch (error) {
    if (error instanceof ApplicationFailure) throw error;
    const code = error instanceof SurefootError ? error.code : undefined;
    if (code !== "busy") context.log.error(errorMessage(error));
    throw ApplicationFailure.create({
      message: (code && FAILURES[code]) ?? "A worker could not resume the run. Its log says why.",
      type: code,
      nonRetryable: code !== "busy" && code !== "journal",
      category: code === "busy" ? "BENIGN" : undefined,
    });
  } finally {
    clearInterval(timer);
  }
}

/**
 * Gives whether a decision was recorded. A signal cannot be answered, so a wrong one is logged and the run goes on waiting.
 * To decide twice is harmless.
 */
async function decide(agent: Runner, id: string, decision: Decision | null): Promise<boolean> {
  const options = { drain: AbortSignal.abort() }; // Record it, and start nothing.
  const [request, verdict] = [String(decision?.request), decision?.verdict];
  try {
    if (decision?.verdict === "edited") await answerEdit(agent, id, request, String(decision.edit));
    else if (verdict === "approved") await agent.approve(id, request, options);
    else if (verdict === "denied") await agent.deny(id, request, options);
    else if (verdict === "happened" || verdict === "not-happened") await agent.settle(id, request, verdict, options);
    else throw new SurefootError("usage", "Its verdict must be approved, denied, happened or not-happened.");
    return verdict !== "edited";
  } catch (error) {
    if (!isRefusal(error)) throw error;
    Context.current().log.warn(`A decision was ignored. ${error.message}`);
    return false;
  }
}

async function runLike(agent: Runner, template: string, id: string, options: ResumeOptions): Promise<Outcome> {
  const [start] = (await agent.show(template)).events;
  if (start?.type !== "start") throw new Error(`The template "${template}" has no start.`);
  return agent.run(start.goal, { ...start.settings, files: start.files, ...options, id });
}
