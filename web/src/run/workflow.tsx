import { lazy, Suspense, useState } from "react";
import type { WorkflowView } from "../../../src/server/views";
import { query, useApi } from "../api";
import { Absent, Loading } from "../parts/notices";

const Graph = lazy(() => import("../parts/graph"));

export function Workflow({ path }: { path: string }) {
  const [key, setKey] = useState<string>();
  const { data, error } = useApi<WorkflowView>(`${path}/workflow${query({ key })}`, { keepPreviousData: true });
  if (!data) return <Absent error={error} />;
  const { turns, graph } = data;
  const isUndetermined = graph.edges.some(({ possible }) => possible) || graph.nodes.some(({ perhaps }) => perhaps);
  return (
    <>
      {turns.length > 1 && (
        <div className="toolbar">
          <select aria-label="Turn" value={key ?? data.key} onChange={({ target }) => setKey(target.value)}>
            {turns.map(({ key, said }, n) => (
              <option key={key} value={key}>
                {n + 1} of {turns.length}: {said.slice(0, 60)}
              </option>
            ))}
          </select>
        </div>
      )}
      <div className="card">
        <div className="walk">
          <p>
            <b>Path taken</b> {data.path.join(" → ") || (isUndetermined ? "Undetermined" : "No charted call yet")}
          </p>
          {isUndetermined && (
            <p className="hint">More than one way fits the calls. Dashed arrows may have been taken.</p>
          )}
        </div>
        <Suspense fallback={<Loading />}>
          <Graph graph={graph} label="The workflow, with the path taken" />
        </Suspense>
      </div>
    </>
  );
}
