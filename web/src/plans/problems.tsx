import { counted } from "../format";
import { Failure } from "../parts/notices";
import { Badge } from "../parts/state";
import type { Checked } from "./check";

const MAX_LISTED = 50;

type Props = { checked: Checked; hint?: string; onPick(line: number): void };

export function Problems({ checked: { report, error }, hint, onPick }: Props) {
  const { problems = [], warnings = [] } = report ?? {};
  const remarks = [
    ...problems.map((problem) => ({ ...problem, state: "failed" })),
    ...warnings.map((warning) => ({ ...warning, state: "waiting" })),
  ];
  return (
    <section className="problems" aria-label="Problems">
      <output>
        {problems.length > 0 && <Badge state="failed">{counted(problems.length, "problem")}</Badge>}
        {report && !error && problems.length === 0 && <Badge state="done">No problems</Badge>}
        <span className="hint">{hint}</span>
      </output>
      <Failure error={error} />
      {remarks.slice(0, MAX_LISTED).map(({ line, message, state }) => (
        <button key={line + message} type="button" onClick={() => onPick(line)}>
          <b data-state={state}>Line {line}</b> <span>{message}</span>
        </button>
      ))}
    </section>
  );
}
