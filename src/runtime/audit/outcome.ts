import type { EventOf } from "../../core/events.js";
import { copyJson, type JsonObject } from "../../core/json.js";
import type { Outcome, Pending } from "../../core/outcome.js";
import type { RunState } from "../execution/state.js";
import { type Call, isReported } from "../writes/call.js";
import { listNotDone } from "../writes/not-done.js";
import { writeReceipt } from "./receipt.js";

/** Made once for each call, since every later outcome of a conversation lists it again. */
const copiedArguments = new WeakMap<JsonObject, JsonObject>();

/**
 * `owned` tells a run that is at work from one whose owner died. The state outlives the outcome, whose receiver may
 * change it, so the two share nothing.
 */
export function toOutcome(id: string, state: RunState, owned = false): Outcome {
  const { stop } = state;
  return {
    id,
    status: stop?.status ?? "incomplete",
    reason: stop ? stop.reason : owned ? "running" : "interrupted",
    answer: stop?.answer ?? null,
    draft: stop?.draft ?? null,
    value: copyJson(stop?.value ?? null),
    summary: writeReceipt(state),
    calls: state.calls.all.filter(isReported).map(toReportedCall),
    notDone: copyJson(listNotDone(state.calls, state.round)),
    pending: listPending(state),
    usage: { ...state.usage },
  };
}

function toReportedCall({ tool, args: recorded, status, error }: Call): Outcome["calls"][number] {
  let args = copiedArguments.get(recorded);
  if (!args) {
    args = copyJson(recorded);
    copiedArguments.set(recorded, args);
  }
  return error === undefined ? { tool, args, status } : { tool, args, status, error };
}

export function listPending({ stop, requestsById }: RunState): Pending[] {
  const ids = [...new Set(stop?.pending)].sort((a, b) => Number(a) - Number(b));
  return ids.flatMap((id) => requestsById.get(id) ?? []).map(toPending);
}

export function toPending(request: EventOf<"request">): Pending {
  const { id, kind, tool, args, why, sources, text, approver, expires, requireName, needsResult } = request;
  const optional = {
    ...(sources && { sources: copyJson(sources) }),
    ...(text !== undefined && { text }),
    ...(approver && { approver }),
  };
  return {
    id,
    kind,
    tool,
    args: copyJson(args),
    why,
    ...optional,
    ...(expires && { expires }),
    ...(requireName && { requireName }),
    ...(needsResult && { needsResult }),
  };
}

/** Whether resuming the run would do nothing. A reply can still resume it, unless it was cancelled. */
export function isFinished({ stop }: RunState): boolean {
  return stop !== undefined && stop.status !== "paused" && stop.reason !== "model" && stop.reason !== "interrupted";
}
