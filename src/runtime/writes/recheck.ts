// A finished write stands in for a call on the guess that the new attempt goes through the later writes again too.
// Only the end of the run shows whether it did: after lock and unlock, an attempt that only locks has locked nothing.
import type { Run } from "../run.js";
import { askedArguments, type Call, stands } from "./call.js";
import type { Ledger } from "./ledger.js";
import { withOwnTools } from "./own-scope.js";
import { describeSuspect } from "./reuse.js";
import { mayReverse, reverses } from "./reversal.js";

/** Asks, for each such call, whether to make it after all. */
export async function recheckStandIns(run: Run): Promise<void> {
  const { calls, approvals, round } = run.state;
  const standIns = calls.writes.filter((call) => call.reused && call.round === round);
  if (standIns.length === 0) return;
  const doubts = await run.record("stand-ins", () =>
    // An approver has already judged those that were put to them.
    standIns.flatMap((call) => {
      const suspect = !approvals.has(call.key) && findSuspect(calls, call);
      return suspect ? [{ key: call.key, doubt: describeSuspect(suspect) }] : [];
    }),
  );
  for (const [n, { key, doubt }] of doubts.entries()) {
    const call = calls.get(key) as Call;
    const write = calls.get(call.reused as string) as Call;
    await withOwnTools(run, call).call(`stand-in-${n + 1}`, call.tool, askedArguments(call), {
      repeats: { write, doubt },
    });
  }
}

/** The last word on the matter, if that is a write which may have taken back the one that stood in. */
function findSuspect(calls: Ledger, standIn: Call): Call | undefined {
  const write = calls.get(standIn.reused as string);
  if (!write || write.nested || write.superseded || !stands(write)) return undefined;
  const equal = new Set(calls.alike(write));
  const isEqual = (other: Call) => equal.has(other);
  const isOpposite = (other: Call) =>
    !other.nested && !other.replaces && !isEqual(other) && (reverses(other, write) || mayReverse(other, write));
  const { writes } = calls;
  const at = writes.indexOf(standIn);
  for (let n = at + 1; n < writes.length; n++) {
    const ran = calls.original(writes[n] as Call);
    // The attempt went on, so this call does not say how things are to end.
    if (stands(ran) && (isEqual(ran) || isOpposite(ran))) return undefined;
  }
  const isSince = (call: Call) => stands(call) && call.started > write.ended;
  const last = writes.slice(0, at).findLast((call) => isSince(call) && (isEqual(call) || isOpposite(call)));
  return last && isOpposite(last) ? last : undefined;
}
