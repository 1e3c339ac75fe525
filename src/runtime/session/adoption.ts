// A model that is told that its call waits makes it again later, under a new id. That call takes over the request.
import { findApproval } from "../gate/approval.js";
import { isSameCall, type Recorded, requestedCall } from "../gate/gate.js";
import type { RunScope } from "../run-scope.js";

/** The key under which the call with this key is recorded. */
export function recordedKey({ state }: RunScope, key: string): string {
  const alias = state.notes.get(`${key}/alias`);
  return alias?.type === "record" ? String(alias.value) : key;
}

/** Notes that the caller has been told to wait, so that the request is free for its next equal call. */
export function handBack(run: RunScope, key: string): void {
  const note = returnedKey(run, key);
  if (!run.state.notes.has(note)) run.execution.append({ type: "record", key: note, value: true });
}

/** The key of an equal call that waits, or was approved, and whose caller has given up on it. */
export function adopt(run: RunScope, key: string, call: Recorded): string | undefined {
  const waiting = [...run.state.unmade, ...[...run.state.calls.open].flatMap((one) => (one.nested ? one.key : []))];
  const found = waiting.find((other) => {
    const approval = findApproval(run, other);
    const earlier = run.state.calls.get(other) ?? (approval && requestedCall(approval));
    return earlier && run.state.notes.has(returnedKey(run, other)) && isSameCall(earlier, call);
  });
  if (found === undefined) return undefined;
  run.execution.append({ type: "record", key: `${found}/adopted-${adoptions(run, found) + 1}`, value: key });
  run.execution.append({ type: "record", key: `${key}/alias`, value: found });
  return found;
}

function adoptions({ state }: RunScope, key: string): number {
  let count = 0;
  while (state.notes.has(`${key}/adopted-${count + 1}`)) count++;
  return count;
}

const returnedKey = (run: RunScope, key: string) => `${key}/returned-${adoptions(run, key)}`;
