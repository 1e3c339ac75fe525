// How a call or a stopped run is shown. Only the ledger says whether a write happened and still stands.
import type { EventOf } from "../core/events.js";
import { canonical } from "../core/json.js";
import { writtenArguments } from "../runtime/writes/call.js";
import type { Call } from "../runtime/writes/ledger.js";
import type { RunHistory } from "./history.js";
import type { State } from "./types.js";

/** `running` says whether a call with no result can still get one. */
export function callState({ status, undone, write }: Call, running: boolean): State {
  if (undone) return "undone";
  if (status === "uncertain") return running ? "running" : write ? "uncertain" : "stopped";
  return ({ ok: "done", error: "failed", refused: "refused" } as const)[status];
}

/** An approver can also send the arguments back as they were. */
export function wasEdited(call: Call): boolean {
  return call.asked !== undefined && canonical(call.asked) !== canonical(writtenArguments(call));
}

/** Whether the request with this key can still be decided. */
export function isWaiting({ state, running }: RunHistory, key: string): boolean {
  return !state.decisions.has(key) && (running || state.stop?.status === "paused");
}

export function stopState({ status, reason }: EventOf<"stop">): State {
  if (reason === "cancelled" || reason === "interrupted") return "stopped";
  return ({ done: "done", paused: "waiting", incomplete: "failed" } as const)[status];
}
