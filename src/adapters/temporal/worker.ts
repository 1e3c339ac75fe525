import { fileURLToPath } from "node:url";
import { SurefootError } from "../../core/errors.js";
import type { Runner } from "../../runtime/execution/runner.js";
import { CHECK_SERVER, installed, serverOf, type TemporalServer, temporalFault } from "./server.js";

export type WorkerOptions = TemporalServer & {
  /** Its journal must be the one that runs are submitted to. */
  agent: Runner;
  /** How many runs it carries on at once. The default is 100. */
  concurrency?: number;
  /** Stops the worker, as SIGINT and SIGTERM do: calls in flight finish, and their runs pass to other workers. */
  signal?: AbortSignal;
  onReady?: () => void;
  /** Temporal's own options for a worker, which override Surefoot's. */
  tuning?: Record<string, unknown>;
};

/** Carries on the runs of a task queue. Resolves once it has been stopped and has handed its runs over. */
export async function worker(options: WorkerOptions): Promise<void> {
  const { agent, concurrency = 100, signal, tuning } = options;
  const { namespace, taskQueue, connection: target } = serverOf(options);
  if (!(Number.isInteger(concurrency) && concurrency >= 1 && concurrency <= 10_000)) {
    throw new SurefootError("usage", `A worker's concurrency must be from 1 to 10000, not ${concurrency}.`);
  }
  const { NativeConnection, Worker } = await installed(import("@temporalio/worker"));
  const { createActivities } = await installed(import("./activities.js"));
  const explained = (error: unknown) => Promise.reject(temporalFault(options, error, CHECK_SERVER));
  const connection = await NativeConnection.connect(target).catch(explained);
  try {
    const made = await Worker.create({
      connection,
      namespace,
      taskQueue,
      activities: createActivities(agent),
      workflowsPath: tuning?.workflowBundle ? undefined : fileURLToPath(new URL("workflow.js", import.meta.url)),
      maxConcurrentActivityTaskExecutions: concurrency,
      // A history is a few events, so to replay it is cheap, and then a paused run holds nothing here.
      maxCachedWorkflows: 0,
      // They share one thread. With more in hand, a busy machine lets them time out and does each twice.
      maxConcurrentWorkflowTaskExecutions: 8,
      // Each open poll of a frozen worker swallows a task for one more time-out.
      maxConcurrentActivityTaskPolls: 1,
      maxConcurrentWorkflowTaskPolls: 2,
      // News of a cancellation comes only in answer to a heartbeat.
      maxHeartbeatThrottleInterval: "2 seconds",
      ...tuning,
    }).catch(explained);
    const stop = () => made.getState() === "RUNNING" && made.shutdown();
    const running = made.run();
    signal?.addEventListener("abort", stop, { once: true });
    if (signal?.aborted) stop();
    else options.onReady?.();
    await running.catch(explained);
  } finally {
    await connection.close();
  }
}
