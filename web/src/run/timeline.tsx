import { Clock, Info, ShieldCheck, Sparkles, User, Wrench } from "lucide-react";
import { useState } from "react";
import type { Row, TimelineView } from "../../../src/server/views";
import { query, useApi } from "../api";
import { useClock } from "../clock";
import { duration } from "../format";
import { Choice } from "../parts/choice";
import { Absent, Empty } from "../parts/notices";
import { Pager } from "../parts/pager";
import { StateIcon } from "../parts/state";
import { Entry } from "./entry";
import { type Span, spansOf } from "./spans";

const SIZE = 100;

const ICONS = { thought: Sparkles, call: Wrench, person: User, audit: ShieldCheck, note: Info };

const FILTERS: [string, string][] = [
  ["", "All"],
  ["calls", "Calls"],
  ["writes", "Writes"],
  ["problems", "Problems"],
];

export function Timeline({ path, scope }: { path: string; scope?: string }) {
  const [only, setOnly] = useState("");
  return (
    <>
      <div className="toolbar">
        <Choice label="Show" options={FILTERS} value={only} onChange={setOnly} />
        {scope && (
          <span className="hint">
            Only <code>{scope}</code>. <a href={`#${path}?tab=timeline`}>Show the whole run</a>
          </span>
        )}
      </div>
      <Rows key={only} path={path} filter={{ only, scope }} />
    </>
  );
}

export function Rows({ path, filter }: { path: string; filter: Record<string, string | undefined> }) {
  const [offset, setOffset] = useState(0);
  const { data, error } = useApi<TimelineView>(`${path}/timeline${query({ ...filter, offset, limit: SIZE })}`, {
    keepPreviousData: true,
  });
  useClock(data?.items.some(({ end }) => end === null) ?? false);
  if (!data) return <Absent error={error} />;
  if (data.total === 0) {
    return (
      <Empty icon={Clock} title="Nothing of this kind">
        The Timeline tab lists all that the run did.
      </Empty>
    );
  }
  const spans = spansOf(data.items, Date.now());
  return (
    <>
      <ol className="card timeline" aria-label="Timeline">
        {data.items.map((row, n) => (
          <Line key={row.id} path={path} row={row} span={spans[n] as Span} />
        ))}
      </ol>
      <Pager page={data} offset={offset} size={SIZE} onMove={setOffset} />
    </>
  );
}

function Line({ path, row, span }: { path: string; row: Row; span: Span }) {
  const [open, setOpen] = useState(false);
  const Icon = ICONS[row.kind];
  const timed = row.kind === "thought" || row.kind === "call";
  return (
    <li data-kind={row.kind}>
      <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          {row.state ? <StateIcon state={row.state} size={16} /> : <Icon size={16} />}
          <span className="what">
            <span className="title">
              <b>{row.title}</b>
              {row.tags.map((tag) => (
                <span key={tag} className="tag">
                  {tag}
                </span>
              ))}
            </span>
            {row.detail && <span className="detail">{row.detail}</span>}
          </span>
          {timed && (
            <>
              <span className="track" data-state={row.state}>
                <span style={{ left: `${span.left * 100}%`, width: `${span.width * 100}%` }} />
              </span>
              <span className="took">
                {row.state === "stopped" || row.state === "uncertain"
                  ? "no result"
                  : duration((row.end ?? Date.now()) - row.start)}
                {span.beside > 0 && <small>overlaps {span.beside}</small>}
              </span>
            </>
          )}
        </summary>
        {open && <Entry path={path} row={row} />}
      </details>
    </li>
  );
}
