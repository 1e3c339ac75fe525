import { useState } from "react";
import type { EventOf } from "../../../src/core/events";
import type { Paged } from "../../../src/server/views";
import { query, useApi } from "../api";
import { Absent } from "../parts/notices";
import { Pager } from "../parts/pager";

const SIZE = 10;
const BEST = 6;

export function Scores({ path }: { path: string }) {
  const [offset, setOffset] = useState(0);
  const { data, error } = useApi<Paged<EventOf<"scores">>>(`${path}/scores${query({ offset, limit: SIZE })}`);
  if (!data) return <Absent error={error} />;
  return (
    <div className="stack">
      {data.items.map((step, n) => (
        <Step key={step.key} step={step} place={offset + n + 1} />
      ))}
      <Pager page={data} offset={offset} size={SIZE} onMove={setOffset} />
    </div>
  );
}

function Step({ step, place }: { step: EventOf<"scores">; place: number }) {
  const [all, setAll] = useState(false);
  const rows = step.rows.toSorted((a, b) => b.score - a.score);
  return (
    <section className="card padded">
      <h2 className="label">
        Step {place} <small>language scores from {step.method}</small>
      </h2>
      <table className="scores">
        <thead>
          <tr>
            <th>Candidate</th>
            <th>Language</th>
            <th>Affordance</th>
            <th>Score</th>
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, all ? undefined : BEST).map((row) => (
            <tr key={row.text}>
              <td className="mono">{row.text}</td>
              {(["language", "affordance", "score"] as const).map((kind) => (
                <td key={kind}>
                  <div className="score" data-kind={kind}>
                    <span className="track">
                      <span style={{ width: `${Math.min(1, row[kind]) * 100}%` }} />
                    </span>
                    {row[kind].toFixed(2)}
                  </div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > BEST && (
        <button type="button" className="quiet" onClick={() => setAll(!all)}>
          {all ? "Show the best only" : `Show all ${rows.length}`}
        </button>
      )}
    </section>
  );
}
