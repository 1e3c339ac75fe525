import type { RunHead } from "../../core/journal.js";
import type { Outcome, Pending } from "../../core/outcome.js";
import type { RunState } from "../execution/state.js";
import { writeReceipt } from "./receipt.js";

/** `owned` tells a run that is at work from one whose owner died. */
export function toOutcome(id: string, state: RunState, owned = false): Outcome {
  const { stop } = state;
  return {
    id,
    status: stop?.status ?? "incomplete",
    reason: stop ? stop.reason : owned ? "running" : "interrupted",
    answer: stop?.answer ?? null,
    draft: stop?.draft ?? null,
    value: stop?.value ?? null,
    summary: writeReceipt(state),
    calls: state.calls.all
      .filter(({ aside, reused }) => !aside && !reused)
      .map(({ tool, args, status }) => ({ tool, args, status })),
    pending: listPending(state),
    usage: { ...state.usage },
  };
}

export function listPending({ stop, requests }: RunState): Pending[] {
  const waiting = new Set(stop?.pending);
  return [...requests.values()]
    .filter(({ id }) => waiting.has(id))
    .map(({ type: _type, key: _key, at: _at, ...pending }) => pending);
}

/** Whether resuming the run would do nothing. A reply can still resume it, unless it was cancelled. */
export function isFinished({ stop }: RunState): boolean {
  return stop !== undefined && stop.status !== "paused" && stop.reason !== "model" && stop.reason !== "interrupted";
}

export function toRunHead(id: string, { rounds, stop, usage, started }: RunState): RunHead {
  return {
    id,
    goal: (rounds[0]?.said ?? "").slice(0, 1000),
    status: stop?.status ?? "incomplete",
    reason: stop ? stop.reason : "running",
    tokens: usage.inputTokens + usage.outputTokens,
    started,
    updated: Date.now(),
  };
}
