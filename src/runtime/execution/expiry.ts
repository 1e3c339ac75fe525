// A request carries its own terms, so that any process can hold it to them with only the journal.
import type { Approvals } from "../../core/approvals.js";
import type { EventOf } from "../../core/events.js";
import type { Pause, Pending } from "../../core/outcome.js";
import type { Execution } from "./execution.js";
import type { RunState } from "./state.js";

/** A question or a write in doubt cannot be denied, so it never expires. A question is the user's, who needs no name. */
export function requestTerms(
  { expireHours, requireName }: Approvals,
  kind: Pause,
): Pick<Pending, "expires" | "requireName"> {
  const expires = expireHours !== undefined && (kind === "approval" || kind === "review");
  return {
    ...(expires && { expires: Date.now() + Math.round(expireHours * 3_600_000) }),
    ...(requireName && kind !== "question" && { requireName }),
  };
}

export const isExpired = ({ expires }: Pick<Pending, "expires">): boolean =>
  expires !== undefined && expires <= Date.now();

/** The denials that time has made, and that the journal does not hold yet. */
export function listExpiries(state: RunState): Omit<EventOf<"decision">, "at">[] {
  return [...state.undecided.values()]
    .filter(isExpired)
    .map(({ key }) => ({ type: "decision", key, verdict: "denied", text: "The request expired.", expired: true }));
}

/** No process waits for the hour: whoever next takes the run records these. */
export function denyExpired(execution: Execution): void {
  for (const denial of listExpiries(execution.state)) execution.append(denial);
}
