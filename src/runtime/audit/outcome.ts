import type { EventOf } from "../../core/events.js";
import type { Outcome, Pending } from "../../core/outcome.js";
import type { RunState } from "../execution/state.js";
import { isReported } from "../writes/call.js";
import { listNotDone } from "../writes/not-done.js";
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
      .filter(isReported)
      .map(({ tool, args, status, error }) =>
        error === undefined ? { tool, args, status } : { tool, args, status, error },
      ),
    notDone: listNotDone(state.calls, state.round),
    pending: listPending(state),
    usage: { ...state.usage },
  };
}

export function listPending({ stop, requests }: RunState): Pending[] {
  if (!stop?.pending) return [];
  const waiting = new Set(stop.pending);
  return [...requests.values()].filter(({ id }) => waiting.has(id)).map(toPending);
}

export function toPending(request: EventOf<"request">): Pending {
  const { id, kind, tool, args, why, sources, text, approver, expires, requireName } = request;
  const optional = { ...(sources && { sources }), ...(text !== undefined && { text }), ...(approver && { approver }) };
  return { id, kind, tool, args, why, ...optional, ...(expires && { expires }), ...(requireName && { requireName }) };
}

/** Whether resuming the run would do nothing. A reply can still resume it, unless it was cancelled. */
export function isFinished({ stop }: RunState): boolean {
  return stop !== undefined && stop.status !== "paused" && stop.reason !== "model" && stop.reason !== "interrupted";
}
