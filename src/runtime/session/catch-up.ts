// Brings a session's run up to date with what has happened since its last call.
import { JOURNAL_VERSION, type RunSettings } from "../../core/events.js";
import { denial, findApproval } from "../gate/approval.js";
import { finish } from "../gate/execute.js";
import { requestedCall } from "../gate/gate.js";
import { doubtKey, settleDoubt } from "../gate/uncertain.js";
import type { RunScope } from "../run-scope.js";
import type { SessionExecution } from "./execution.js";

/** `said` is what the user has written, a message each. An app may send only the end of a long conversation. */
export function hear(execution: SessionExecution, settings: RunSettings, said: readonly string[]): void {
  const { state } = execution;
  if (state.length === 0) execution.append({ type: "start", version: JOURNAL_VERSION, goal: said[0] ?? "", settings });
  const unheard =
    said.length > state.rounds.length
      ? said.slice(state.rounds.length)
      : said.slice(-1).filter((text) => !state.words.includes(text));
  for (const text of unheard) execution.append({ type: "reply", text });
}

/** No loop makes a call again once it is denied, so its refusal is recorded here. */
export function recordDenials(run: RunScope): void {
  for (const key of run.state.unmade) {
    const approval = findApproval(run, key);
    if (approval?.decision?.verdict !== "denied" || approval.request.repeats) continue;
    const call = requestedCall(approval);
    const write = approval.request.write ?? run.toolbox.find(call.tool)?.writes;
    void finish(run, { key, ...call, ...(write && { write }) }, denial(approval));
  }
}

/** Asks about each write in doubt, and records the answers that have come. `all` includes those that may just run again. */
export async function settleDoubts(run: RunScope, execution: SessionExecution, all: boolean): Promise<void> {
  for (const call of [...run.state.calls.open]) {
    if (call.nested || execution.writesInFlight.has(call.key) || call.status !== "uncertain") continue;
    const isAsked = run.state.requests.has(doubtKey(call));
    if (isAsked ? !run.state.decisions.has(doubtKey(call)) : !all && run.toolbox.find(call.tool)?.definition.idempotent)
      continue;
    await execution.unlessWaiting(call.key, () => settleDoubt(run, call));
  }
}
