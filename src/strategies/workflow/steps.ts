import { type Call, within } from "../../runtime/writes/ledger.js";

/** Whether the workflow's own model made the call, and not a sub-agent that one of the `earlier` steps called. */
export function isStep({ key, aside }: Pick<Call, "key" | "aside">, scope: string, earlier: readonly Call[]): boolean {
  return !aside && within(key, scope) && !earlier.some((step) => within(key, step.key));
}
