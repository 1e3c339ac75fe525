// Writes that were sent and gave no result. Only someone who looks can say what became of them.
import { showCall } from "../../core/show.js";
import { describeUndo, wait } from "../execution/requests.js";
import type { RunState } from "../execution/state.js";
import type { RunScope } from "../run-scope.js";
import type { Call } from "../writes/call.js";
import { applyContract } from "./contract.js";
import { getNestedWork } from "./nested.js";
import type { Result } from "./result.js";

export const doubtKey = (call: Call): string => `${call.key}/uncertain-${call.tries}`;

/** `error` is why no result came. */
export function doubtRequest(state: RunState, call: Call, error = "The run stopped while it was in flight.") {
  const sent = `The call was sent, but no result came. ${error.replace(/\.?$/, ".")} Look whether it took effect.`;
  const why = describeUndo(state, call) + sent;
  return { kind: "uncertain", call: call.key, tool: call.tool, args: call.args, why, error } as const;
}

/** Asks whether an uncertain write took effect, and records its result if so. */
export async function happened(run: RunScope, call: Call, error?: string): Promise<boolean> {
  const { verdict, result } = await wait(run.execution, doubtKey(call), doubtRequest(run.state, call, error));
  if (verdict !== "happened") return false;
  // Another call may have been waiting for the same answer.
  if (call.status === "uncertain")
    recordSettled(run, call, result === undefined ? { noResult: true } : { value: result });
  return true;
}

/** Records each uncertain write as happened or not, for a run that is not going to make them again. */
export async function settleDoubt(run: RunScope, call: Call): Promise<void> {
  const isNested = call.nested || getNestedWork(run.toolbox.find(call.tool));
  if (!isNested && (await happened(run, call))) return;
  const result = isNested
    ? { error: "It was left unfinished." }
    : { error: "It did not take effect.", notHappened: true };
  run.execution.append({ type: "result", key: call.key, status: "error", ...(result as Partial<Result>) });
}

/** Waits for the result of a write that was settled without one. `need` says what it is wanted for. */
export async function awaitResult(run: RunScope, call: Call, need: string): Promise<Call> {
  const write = run.state.calls.original(call);
  if (write.noResult) {
    const why = `${showCall(write)} took effect, but nobody has its result. ${need} Settle it as happened, with the result.`;
    const request = { kind: "uncertain", call: write.key, tool: write.tool, args: write.args, why } as const;
    const { result = null } = await wait(run.execution, `${write.key}/result`, { ...request, needsResult: true });
    if (write.noResult) recordSettled(run, write, { value: result });
  }
  return write.settled === undefined ? call : write;
}

function recordSettled(run: RunScope, call: Call, given: Pick<Result, "value" | "noResult">): void {
  const toolboxes = [run.toolbox, run.scoped.rootToolbox ?? run.toolbox].flatMap((toolbox) => toolbox.withNested());
  const [tool] = toolboxes.flatMap((toolbox) => toolbox.find(call.tool) ?? []);
  const result: Result = { status: "ok", settled: true, ...given };
  run.execution.append({ type: "result", key: call.key, ...(tool ? applyContract(run, tool, call, result) : result) });
}
