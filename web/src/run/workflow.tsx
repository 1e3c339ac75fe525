import { lazy, Suspense } from "react";
import type { WorkflowView } from "../../../src/server/views";
import { useApi } from "../api";
import { Absent, Loading } from "../parts/notices";

const Graph = lazy(() => import("../parts/graph"));

export function Workflow({ path }: { path: string }) {
  const { data, error } = useApi<WorkflowView>(`${path}/workflow`);
  if (!data) return <Absent error={error} />;
  return (
    <div className="card">
      <p className="walk">
        <b>Path taken</b> {data.path.join(" → ") || "No charted call yet"}
      </p>
      <Suspense fallback={<Loading />}>
        <Graph graph={data.graph} label="The workflow, with the path taken" />
      </Suspense>
    </div>
  );
}
