import { ListChecks, Plus } from "lucide-react";
import type { PlanFile, PlanList } from "../../../src/server/views";
import { query, useApi } from "../api";
import { listDrafts } from "../drafts";
import { Absent, Empty } from "../parts/notices";
import { useTitle } from "../route";
import { editorPath, PLAN_DRAFT } from "./file";

export function Plans() {
  const { data, error } = useApi<PlanList>("/plans");
  const unsaved = listDrafts(PLAN_DRAFT).map((path) => ({ path, goal: path || "New plan" }));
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
      <div className="stack">
        <Files title="Not saved" files={unsaved} runnable={false} />
        {data?.items.length === 0 && data.others.length === 0 && (
          <Empty icon={ListChecks} title="No plans yet">
            <a href="#/plans/edit">Write one</a>, or have a model write it with{" "}
            <code>surefoot plan GOAL -o plan.md</code>.
          </Empty>
        )}
        <Files title={unsaved.length > 0 ? "Saved" : undefined} files={data?.items} />
        <Files title="Other lists, which a model can work through" files={data?.others} />
      </div>
    </div>
  );
}

function Files({ title, files = [], runnable = true }: { title?: string; files?: PlanFile[]; runnable?: boolean }) {
  if (files.length === 0) return null;
  return (
    <>
      {title && <h2>{title}</h2>}
      <ul className="card files" aria-label={title}>
        {files.map(({ path, goal }) => (
          <li key={path}>
            <div className="grow">
              <a href={`#${editorPath(path)}`}>{goal || path}</a>
              {runnable && <small className="mono">{path}</small>}
            </div>
            {runnable && (
              <a className="button" href={`#/start${query({ plan: path })}`} aria-label={`Run ${path}`}>
                Run…
              </a>
            )}
          </li>
        ))}
      </ul>
    </>
  );
}
