import type { EventOf } from "../../core/events.js";
import type { Ending } from "../../runtime/ending.js";
import type { Run } from "../../runtime/run.js";
import type { Candidate } from "./candidates.js";

/** A candidate, or with no `tool` the claim to be done, and its affordance. */
export type Option = Partial<Candidate> & { text: string; affordance: number };

export type Row = EventOf<"scores">["rows"][number];

/** Picks the next step and notes its table of scores, or ends the run. */
export type Method = (
  run: Run,
  step: { prefix: string; options: Option[]; last?: string },
) => Promise<{ chosen: Option } | Ending>;

/** Notes the table, best first, and gives the place that the best had in `rows`. A tie goes to the earlier row. */
export function noteScores(run: Run, method: string, rows: Row[]): number {
  const sorted = rows.toSorted((a, b) => b.score - a.score);
  run.note("scores", { type: "scores", method, rows: sorted });
  return rows.indexOf(sorted[0] as Row);
}
