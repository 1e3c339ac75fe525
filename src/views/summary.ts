import { clip, showCall } from "../core/show.js";
import { toOutcome } from "../runtime/audit/outcome.js";
import { retryEntry } from "../runtime/execution/retry.js";
import type { RunHistory } from "./history.js";
import { waitsForModel } from "./model-call.js";
import { viewPending } from "./pending.js";
import type { RunView } from "./types.js";

export function viewRun(run: RunHistory, job: Pick<RunView, "fault" | "queued" | "elsewhere">): RunView {
  const { id, events, state, running } = run;
  const { calls: made, ...outcome } = toOutcome(id, state, running);
  const calls = { ok: 0, error: 0, refused: 0, uncertain: 0 };
  for (const { status } of made) calls[status] += 1;
  const notes = [...state.notes.values()];
  const plans = notes.filter((note) => note.type === "plan");
  const has = (kind: string) => notes.some(({ type }) => type === kind);
  const [first, ...replies] = state.rounds;
  return {
    ...outcome,
    goal: clip(first?.said ?? "", 4000),
    reply: clip(replies.at(-1)?.said ?? "", 1000) || null,
    started: state.started,
    updated: events.at(-1)?.at ?? state.started,
    events: events.length,
    calls,
    notDone: outcome.notDone.map((write) => ({ ...write, call: showCall(write) })),
    pending: job.queued && outcome.reason === "interrupted" ? [] : viewPending(run),
    fault: outcome.reason === "interrupted" ? job.fault : null,
    queued: outcome.reason === "interrupted" && job.queued,
    elsewhere: job.elsewhere,
    unaudited: state.stop?.unaudited === true,
    canRetry: !job.elsewhere && canRetry(run),
    waitsForModel: waitsForModel(run),
    plans: plans.map(({ key, revises, nested = false }) => ({ key, revises: revises ?? null, nested })),
    programs: notes.flatMap((note) => (note.type === "program" ? [note.key] : [])),
    has: { workflow: has("workflow"), trials: has("trial"), scores: has("scores") },
  };
}

function canRetry({ id, state }: RunHistory): boolean {
  try {
    return retryEntry(id, state) !== undefined;
  } catch {
    return false;
  }
}
