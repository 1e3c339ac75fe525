import { ListChecks, Plus } from "lucide-react";
import type { PlanFile } from "../../../src/server/views";
import { query, useApi } from "../api";
import { Absent, Empty } from "../parts/notices";
import { useTitle } from "../route";

export function Plans() {
  const { data, error } = useApi<{ items: PlanFile[] }>("/plans");
  useTitle("Plans");
  return (
    <div className="narrow">
      <div className="heading">
        <div>
          <h1>Plans</h1>
          <p className="hint">Markdown files in this folder that hold steps.</p>
        </div>
        <a className="button primary" href="#/plans/edit">
          <Plus size={16} /> New plan
        </a>
      </div>
      {!data && <Absent error={error} />}
      {data?.items.length === 0 && (
        <Empty icon={ListChecks} title="No plans yet">
          <a href="#/plans/edit">Write one</a>, or have a model write it with <code>surefoot plan GOAL -o plan.md</code>
          .
        </Empty>
      )}
      {!!data?.items.length && (
        <ul className="card files">
          {data.items.map(({ path, goal }) => (
            <li key={path}>
              <div className="grow">
                <a href={`#/plans/edit${query({ path })}`}>{goal || path}</a>
                <small className="mono">{path}</small>
              </div>
              <a className="button" href={`#/start${query({ plan: path })}`} aria-label={`Run ${path}`}>
                Run…
              </a>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
