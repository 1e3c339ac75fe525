import { Play, RotateCw, SearchX } from "lucide-react";
import { showCost } from "../../../src/core/prices";
import type { RunView } from "../../../src/server/views";
import { query, refresh, runPath, send, useAction, useApi } from "../api";
import { useClock } from "../clock";
import { ago, counted, duration } from "../format";
import { Confirm } from "../parts/dialog";
import { focusStatus, STATUS_ID } from "../parts/focus";
import { Absent, Empty, Failure } from "../parts/notices";
import { Badge, RunBadge } from "../parts/state";
import { useTitle } from "../route";
import { Answer } from "./answer";
import { Decisions } from "./decisions";
import { useLive } from "./live";
import { Plan } from "./plan";
import { Program } from "./program";
import { SaveRun } from "./save";
import { Scores } from "./scores";
import { Timeline } from "./timeline";
import { Trials } from "./trials";
import { Workflow } from "./workflow";

export function Run({ id, params }: { id: string; params: URLSearchParams }) {
  const { data, error } = useApi<RunView>(runPath(id));
  useTitle(data?.goal.slice(0, 60));
  if (error?.status === 404) {
    return (
      <Empty icon={SearchX} title="There is no such run">
        It may have been pruned, or belong to another folder. See the <a href="#/runs">list of runs</a>.
      </Empty>
    );
  }
  return data ? <Loaded run={data} params={params} /> : <Absent error={error} />;
}

function Loaded({ run, params }: { run: RunView; params: URLSearchParams }) {
  const path = runPath(run.id);
  const { writing, down } = useLive(run);
  const tabs = Object.entries({
    Plan: run.plans.length > 0 && <Plan run={run} />,
    Workflow: run.has.workflow && <Workflow path={path} />,
    Program: run.programs.length > 0 && <Program run={run} />,
    Timeline: <Timeline key={params.get("scope")} path={path} scope={params.get("scope") ?? undefined} />,
    Trials: run.has.trials && <Trials path={path} />,
    Scores: run.has.scores && <Scores path={path} />,
  }).filter(([, view]) => view);
  const shown = tabs.find(([name]) => name.toLowerCase() === params.get("tab")) ?? tabs[0];
  return (
    <>
      <Heading run={run} />
      {down && (
        <Failure error={new Error("The connection is lost. Trying again; check that “surefoot ui” still runs.")} />
      )}
      <Decisions run={run} />
      <Answer run={run} writing={writing} />
      <nav className="tabs" aria-label="Views of the run">
        {tabs.map(([name]) => (
          <a
            key={name}
            href={`#${path}${query({ tab: name.toLowerCase() })}`}
            aria-current={name === shown?.[0] ? "page" : undefined}
          >
            {name}
          </a>
        ))}
      </nav>
      {shown?.[1]}
    </>
  );
}

function Heading({ run }: { run: RunView }) {
  const { act, busy, error } = useAction();
  const path = runPath(run.id);
  const post = (action: string) =>
    send("POST", `${path}/${action}`)
      .then(focusStatus)
      .then(() => refresh(path));
  useClock(run.reason === "running");
  const resumable = run.reason === "interrupted" || run.reason === "model";
  const isInDoubt = run.reason === "interrupted" && run.pending.length > 0;
  const { modelCalls, inputTokens, outputTokens, cost } = run.usage;
  const calls = Object.values(run.calls).reduce((sum, count) => sum + count);
  return (
    <>
      <div className="heading">
        <div>
          <h1 className="goal" title={run.goal}>
            {run.goal || "Untitled"}
          </h1>
          <div className="facts">
            <span id={STATUS_ID} tabIndex={-1} aria-live="polite">
              {run.queued ? (
                <Badge state="waiting">Waiting for a worker</Badge>
              ) : (
                <RunBadge status={run.status} reason={isInDoubt ? "uncertain" : run.reason} unaudited={run.unaudited} />
              )}
            </span>
            {run.waitsForModel && <span>Waiting for the model</span>}
            <span className="mono">{run.id}</span>
            <span title={new Date(run.started).toLocaleString()}>{ago(run.started)}</span>
            <span>{duration((run.reason === "running" ? Date.now() : run.updated) - run.started)}</span>
            <span>{counted(calls, "call")}</span>
            <span>{counted(modelCalls, "model call")}</span>
            {modelCalls > 0 && <span>{counted(inputTokens + outputTokens, "token")}</span>}
            {modelCalls > 0 && <span>{cost === undefined ? "cost unknown" : showCost(cost)}</span>}
          </div>
        </div>
        <div className="buttons">
          {run.status === "done" && calls > 0 && modelCalls > 0 && !run.elsewhere && <SaveRun path={path} />}
          {run.canRetry && (
            <button type="button" className="primary" disabled={busy} onClick={() => act(() => post("retry"))}>
              <RotateCw size={15} /> Retry
            </button>
          )}
          {resumable && !run.queued && !run.elsewhere && !isInDoubt && (
            <button type="button" className="primary" disabled={busy} onClick={() => act(() => post("resume"))}>
              <Play size={15} /> Resume
            </button>
          )}
          {(resumable || run.status === "paused" || run.reason === "running") && (
            <Confirm label="Cancel run" question="Cancel this run?" action={() => post("cancel")}>
              It ends for good, and cannot be resumed. Writes that have already happened stay as they are.
            </Confirm>
          )}
        </div>
      </div>
      {run.elsewhere && (resumable || run.status === "paused") && (
        <p className="hint said">
          Another program owns this run. A decision is recorded here, and that program acts on it.
        </p>
      )}
      <Failure error={error} />
      {run.fault && <Failure error={new Error(run.fault)} />}
    </>
  );
}
