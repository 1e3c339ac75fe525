import { type Call, within } from "../../runtime/writes/ledger.js";

/**
 * Whether the workflow's own model made the call, and not a sub-agent that one of the `earlier` steps called.
 * A call that only got the news of an earlier step is that step again.
 */
export function isStep(call: Pick<Call, "key" | "aside" | "reused">, scope: string, earlier: readonly Call[]): boolean {
  const { key, aside, reused } = call;
  return !aside && within(key, scope) && !earlier.some((step) => within(key, step.key) || step.key === reused);
}
