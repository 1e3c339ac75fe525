import type { Note } from "../../core/events.js";
import { describeFailure } from "../../runtime/audit/audit.js";
import type { Ending } from "../../runtime/ending.js";
import type { Run } from "../../runtime/run.js";
import { within } from "../../runtime/writes/ledger.js";

/** Why a trial failed. A failed write of an earlier trial still blocks the audit, but is no fault of this one. */
export function findShortfall(trial: Run, ending: Ending & { status: "incomplete" }): Note & { type: "shortfall" } {
  const { calls, notes } = trial.state;
  const verdicts = [...notes.values()].filter((note) => note.type === "verdict");
  const audit = verdicts.findLast(({ key, by }) => by === "audit" && within(key, trial.key));
  const reasons = ending.failedAudit && audit && !audit.passed ? audit.reasons : [ending.why];
  const earlier = [...calls.unsettled]
    .filter(({ key }) => !within(key, trial.key))
    .map(describeFailure)
    .filter((line) => reasons.some((reason) => reason.includes(line)));
  const faults = reasons.map((reason) => earlier.reduce((rest, line) => rest.replace(line, ""), reason).trim());
  return { type: "shortfall", reason: ending.reason, faults: faults.filter(Boolean), earlier };
}
