// Runs a strategy on a run until it ends, pauses or is stopped, and audits what it claims.
import { toJson } from "../../core/json.js";
import { compileSchema, type Schema, showIssues } from "../../core/schema.js";
import { audit } from "../audit/audit.js";
import { type Ending, failedAudit } from "../ending.js";
import { settleDoubt } from "../gate/uncertain.js";
import { Run, type Strategy } from "../run.js";
import { type AgentConfig, rootScope } from "../scope.js";
import type { Call } from "../writes/ledger.js";
import { recheckStandIns } from "../writes/recheck.js";
import type { Execution, Stop } from "./execution.js";

export type DriveOptions = {
  /** Interrupts the run: the model and the tools are told to end. It can be resumed. */
  signal?: AbortSignal;
  /** Stops the run once the calls in flight have ended. It can be resumed. */
  drain?: AbortSignal;
};

export const INTERRUPTED: Stop = {
  status: "incomplete",
  reason: "interrupted",
  why: "The run was interrupted. Resume it.",
};

/** The run as its strategy gets it. Each reply has keys of its own, and carries on the first context. */
export function rootRun(execution: Execution, agentConfig: AgentConfig, output?: Schema): Run {
  const { round, rounds, settings } = execution.state;
  const here = { ...rootScope(agentConfig, rounds[round]?.said ?? "", ""), require: settings.require, output };
  return new Run(execution, round > 0 ? `reply-${round}` : "", here);
}

/** Closes the execution, with its stop unless it failed. `output` is the run's schema, if this process has the original. */
export async function drive(
  execution: Execution,
  agentConfig: AgentConfig,
  strategy: Strategy,
  options: DriveOptions & { output?: Schema },
) {
  const { signal, drain } = options;
  const { seconds } = execution.options.limits;
  const why = `The run reached its limit of ${seconds} s (limits.seconds).`;
  const timer = setTimeout(() => execution.abort({ status: "incomplete", reason: "limit", why }), seconds * 1000);
  const interrupt = () => execution.abort(INTERRUPTED);
  const handOver = () => void execution.halt(INTERRUPTED);
  if (signal?.aborted) interrupt();
  if (drain?.aborted) handOver();
  signal?.addEventListener("abort", interrupt);
  drain?.addEventListener("abort", handOver);
  let stop: Stop | undefined;
  try {
    const json = execution.state.settings.output;
    const output = options.output ?? (json && (await execution.track(compileSchema(json))));
    stop = await Promise.race([execution.stopped, work(rootRun(execution, agentConfig, output), strategy)]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", interrupt);
    drain?.removeEventListener("abort", handOver);
    await execution.close(stop);
  }
}

async function work(run: Run, strategy: Strategy): Promise<Stop> {
  await settleDoubts(run, (call) => call.round < run.state.round);
  const ending = await strategy(run);
  await run.execution.idle();
  await settleDoubts(run, () => true);
  if (ending.status === "done") await recheckStandIns(run);
  return judged(run, ending);
}

/** No run ends, and no reply starts, with a write in doubt that its strategy has left behind. */
async function settleDoubts(run: Run, which: (call: Call) => boolean): Promise<void> {
  // Last first, so that a sub-agent's writes are settled before its own call.
  for (const call of [...run.state.calls.open].reverse()) if (which(call)) await settleDoubt(run, call);
}

async function judged(run: Run, ending: Ending): Promise<Stop> {
  if (ending.status === "incomplete") return toStop(ending);
  const { output } = run.scoped;
  const answer = ending.answer ?? undefined;
  const reasons = await audit(run);
  if (reasons.length > 0) return toStop(failedAudit(reasons, answer));
  const typed = output ? await output.validate(ending.value ?? null) : { value: ending.value };
  if (!typed.issues) return { status: "done", reason: null, answer, value: toJson(typed.value) };
  const why = `The result does not fit the output's schema: ${showIssues(typed.issues)}.`;
  return { status: "incomplete", reason: "invalid", why, draft: answer };
}

export function toStop({ failedAudit: _failedAudit, ...stop }: Ending & { status: "incomplete" }): Stop {
  return stop;
}
