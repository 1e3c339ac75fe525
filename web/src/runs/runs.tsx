import { Activity, Plus, Search } from "lucide-react";
import type { Paged, RunRow } from "../../../src/server/views";
import { query, runPath, useApi } from "../api";
import { useClock } from "../clock";
import { ago, duration, number } from "../format";
import { Choice } from "../parts/choice";
import { Empty, Failure, Loading } from "../parts/notices";
import { Pager } from "../parts/pager";
import { RunBadge } from "../parts/state";
import { replaceRoute, useTitle } from "../route";

const SIZE = 50;

const STATUSES: [string, string][] = [
  ["", "All"],
  ["paused", "Waiting"],
  ["done", "Done"],
  ["incomplete", "Not done"],
];

const waits = ({ status, uncertain }: RunRow) => status === "paused" || uncertain;

/** The filter lives in the address, so that Back finds it again. */
export function Runs({ params }: { params: URLSearchParams }) {
  const [search, status] = [params.get("search") ?? "", params.get("status") ?? ""];
  const filter = { search, status, offset: Number(params.get("offset")) || 0 };
  const setFilter = (next: typeof filter) => replaceRoute(`/runs${query({ ...next, offset: next.offset || "" })}`);
  const { data, error } = useApi<Paged<RunRow>>(`/runs${query({ ...filter, limit: SIZE })}`, {
    refreshInterval: 2000,
    keepPreviousData: true,
  });
  useTitle("Runs");
  const waiting = data?.items.filter(waits) ?? [];
  const others = data?.items.filter((run) => !waits(run)) ?? [];
  return (
    <>
      <div className="heading">
        <h1>Runs</h1>
        <a className="button primary" href="#/start">
          <Plus size={16} /> New run
        </a>
      </div>
      <div className="toolbar">
        <label className="search">
          <Search size={16} />
          <input
            type="search"
            aria-label="Search runs"
            placeholder="Search goals and ids"
            maxLength={200}
            value={filter.search}
            onChange={({ target }) => setFilter({ ...filter, search: target.value, offset: 0 })}
          />
        </label>
        <Choice
          label="Status"
          options={STATUSES}
          value={filter.status}
          onChange={(status) => setFilter({ ...filter, status, offset: 0 })}
        />
      </div>
      <Failure error={error} />
      {!data && !error && <Loading />}
      <Table title="Waiting for you" runs={waiting} />
      <Table title="Recent" runs={others} />
      {data?.items.length === 0 &&
        (filter.search || filter.status || filter.offset ? (
          <Empty icon={Search} title="No run matches">
            Try fewer words, or another status.
          </Empty>
        ) : (
          <Empty icon={Activity} title="No runs yet">
            <a href="#/start">Start one here</a>, or with <code>surefoot run</code> in this folder. Both show up in this
            list.
          </Empty>
        ))}
      {data && (
        <Pager page={data} offset={filter.offset} size={SIZE} onMove={(offset) => setFilter({ ...filter, offset })} />
      )}
    </>
  );
}

function Table({ title, runs }: { title: string; runs: RunRow[] }) {
  useClock(runs.length > 0);
  if (runs.length === 0) return null;
  return (
    <table className="runs card" aria-label={title}>
      <thead>
        <tr>
          <th>{title}</th>
          <th>Status</th>
          <th>Tokens</th>
          <th>Took</th>
          <th>Updated</th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <tr key={run.id}>
            <td>
              <a href={`#${runPath(run.id)}`}>{run.goal || "Untitled"}</a>
              <small>{run.id}</small>
            </td>
            <td>
              <RunBadge
                status={run.status}
                reason={run.uncertain ? "uncertain" : run.reason}
                unaudited={run.unaudited}
              />
            </td>
            <td data-unit="tokens">{number(run.tokens)}</td>
            <td>{duration((run.reason === "running" ? Date.now() : run.updated) - run.started)}</td>
            <td title={new Date(run.updated).toLocaleString()}>{ago(run.updated)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
