import type { TrialView } from "../../../src/server/views";
import { useApi } from "../api";
import { Absent } from "../parts/notices";
import { Badge, RunBadge } from "../parts/state";

const JUDGES: Record<string, string> = { audit: "The audit", verify: "The verifier", until: "Your check" };

export function Trials({ path }: { path: string }) {
  const { data, error } = useApi<{ items: TrialView[] }>(`${path}/trials`);
  if (!data) return <Absent error={error} />;
  return (
    <ol className="stack">
      {data.items.map(({ key, trial, state, reason, lessons, faults, earlier, learned }) => (
        <li key={key} className="card padded stack">
          <h2 className="label">
            Trial {trial} {reason ? <RunBadge status="incomplete" reason={reason} /> : <Badge state={state} />}
          </h2>
          <Lines title="Began with" lines={lessons} />
          <Lines
            title="Fell short"
            lines={faults.map(({ by, reason }) => (by ? `${JUDGES[by]}: ${reason}` : reason))}
          />
          <Lines title="Blocked by an earlier trial" lines={earlier} />
          <Lines title="Lesson" lines={learned.map(({ text, rule }) => (rule ? `${text}\nRule: ${rule}` : text))} />
        </li>
      ))}
    </ol>
  );
}

function Lines({ title, lines }: { title: string; lines: string[] }) {
  if (lines.length === 0) return null;
  return (
    <div className="lines">
      <h3>{title}</h3>
      <ul>
        {[...new Set(lines)].map((line) => (
          <li key={line} className="plain">
            {line}
          </li>
        ))}
      </ul>
    </div>
  );
}
