// Runs a strategy on a run until it ends, pauses or is stopped, and audits what it claims.
import { toJson } from "../core/json.js";
import { type Schema, schemaOf, showIssues } from "../core/schema.js";
import { NOT_BORNE_OUT } from "./answer.js";
import { audit } from "./audit.js";
import type { Call } from "./calls.js";
import type { Ending } from "./ending.js";
import { happened } from "./gate.js";
import { nestedWorkOf } from "./invoke.js";
import { Run, type Strategy } from "./run.js";
import { type Crew, widest } from "./scope.js";
import type { Stop, Stretch } from "./stretch.js";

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

/** The run as its strategy gets it. Each reply has keys of its own, and carries on the first page. */
export function rootOf(stretch: Stretch, crew: Crew, output?: Schema): Run {
  const { round, rounds, settings } = stretch.state;
  const here = { ...widest(crew, rounds[round]?.said ?? "", ""), require: settings.require, output };
  return new Run(stretch, round > 0 ? `reply-${round}` : "", here);
}

/** Closes the stretch, with its stop unless it failed. `output` is the run's schema, if this process has the original. */
export async function drive(
  stretch: Stretch,
  crew: Crew,
  strategy: Strategy,
  options: DriveOptions & { output?: Schema },
) {
  const { signal, drain } = options;
  const { seconds } = stretch.options.limits;
  const why = `The run reached its limit of ${seconds} s (limits.seconds).`;
  const timer = setTimeout(() => stretch.abort({ status: "incomplete", reason: "limit", why }), seconds * 1000);
  const interrupt = () => stretch.abort(INTERRUPTED);
  const handOver = () => void stretch.halt(INTERRUPTED);
  if (signal?.aborted) interrupt();
  if (drain?.aborted) handOver();
  signal?.addEventListener("abort", interrupt);
  drain?.addEventListener("abort", handOver);
  let stop: Stop | undefined;
  try {
    const json = stretch.state.settings.output;
    const output = options.output ?? (json && (await stretch.track(schemaOf(json))));
    stop = await Promise.race([stretch.stopped, work(rootOf(stretch, crew, output), strategy)]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", interrupt);
    drain?.removeEventListener("abort", handOver);
    await stretch.close(stop);
  }
}

async function work(run: Run, strategy: Strategy): Promise<Stop> {
  await settleDoubts(run, (call) => call.round < run.state.round);
  const ending = await strategy(run);
  await run.stretch.idle();
  await settleDoubts(run, () => true);
  return judged(run, ending);
}

/** No run ends, and no reply starts, with a write in doubt that its strategy has left behind. */
async function settleDoubts(run: Run, which: (call: Call) => boolean): Promise<void> {
  for (const call of run.state.calls.writes) {
    if (call.status !== "uncertain" || !which(call)) continue;
    const tool = run.toolbox.find(call.tool);
    if (!(tool && nestedWorkOf(tool)) && (await happened(run, call))) continue;
    run.stretch.append({ type: "result", key: call.key, status: "error", error: "It did not take effect." });
  }
}

async function judged(run: Run, ending: Ending): Promise<Stop> {
  if (ending.status === "incomplete") return ending;
  const { output } = run.here;
  const answer = ending.answer ?? undefined;
  const reasons = await audit(run);
  if (reasons.length > 0) {
    return { status: "incomplete", reason: "unverified", why: [NOT_BORNE_OUT, ...reasons].join("\n"), draft: answer };
  }
  const typed = output ? await output.validate(ending.value ?? null) : { value: ending.value };
  if (!typed.issues) return { status: "done", reason: null, answer, value: toJson(typed.value) };
  const why = `The result does not fit the output's schema: ${showIssues(typed.issues)}.`;
  return { status: "incomplete", reason: "invalid", why, draft: answer };
}
