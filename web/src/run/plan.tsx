import { lazy, Suspense, useState } from "react";
import type { GraphView, Paged, RunView, StepView } from "../../../src/server/views";
import { query, runPath, useApi } from "../api";
import { Choice } from "../parts/choice";
import { Absent, Loading } from "../parts/notices";
import { Pager } from "../parts/pager";
import { STATES, StateIcon } from "../parts/state";
import { Source } from "./source";

const Graph = lazy(() => import("../parts/graph"));

const SIZE = 50;

export function Plan({ run }: { run: RunView }) {
  const [chosen, setChosen] = useState<string>();
  const [view, setView] = useState("steps");
  const path = runPath(run.id);
  const plan =
    run.plans.find(({ key }) => key === chosen) ??
    ((run.plans.findLast(({ nested }) => !nested) ?? run.plans[0]) as RunView["plans"][number]);
  const views: [string, string][] = [
    ["steps", "Steps"],
    ["text", "Markdown"],
  ];
  if (plan.revises !== null) views.push(["changes", "What changed"]);
  const shown = views.some(([name]) => name === view) ? view : "steps";
  return (
    <>
      <div className="toolbar">
        <Choice label="Show the plan as" options={views} value={shown} onChange={setView} />
        {run.plans.length > 1 && (
          <select aria-label="Version of the plan" value={plan.key} onChange={({ target }) => setChosen(target.value)}>
            {run.plans.map(({ key, revises, nested }, n) => (
              <option key={key} value={key}>
                Plan {n + 1} of {run.plans.length}
                {nested && ", for one step"}
                {revises !== null && ", revised"}
              </option>
            ))}
          </select>
        )}
      </div>
      {shown === "steps" ? (
        <Steps key={plan.key} path={path} plan={plan.key} />
      ) : (
        <Source path={path} entry={plan.key} before={shown === "changes" ? plan.revises : null} />
      )}
    </>
  );
}

function Steps({ path, plan }: { path: string; plan: string }) {
  const [offset, setOffset] = useState(0);
  const page = query({ key: plan, offset, limit: SIZE });
  const { data, error } = useApi<Paged<StepView>>(`${path}/plan${page}`, { keepPreviousData: true });
  // Apart from the checklist, since it may have to wait for the tools' servers.
  const graph = useApi<GraphView>(`${path}/graph${page}`);
  if (!data) return <Absent error={error} />;
  const states = new Map(data.items.map(({ line, state }) => [line, state]));
  const nodes = graph.data?.nodes.map((node) => ({ ...node, state: states.get(node.line ?? 0) }));
  return (
    <>
      <div className="pair steps">
        <ol className="card checklist" aria-label="Checklist">
          {data.items.map((step) => (
            <Step key={step.line} path={path} step={step} />
          ))}
          {data.items.length === 0 && <li className="hint">No step could be read. The receipt says why.</li>}
        </ol>
        <div className="card">
          <Suspense fallback={<Loading />}>
            {graph.data && nodes ? (
              <Graph
                graph={{ ...graph.data, nodes }}
                label="Graph of the plan"
                onPick={(line) => document.getElementById(`step-${line}`)?.focus()}
              />
            ) : (
              <Absent error={graph.error} />
            )}
          </Suspense>
        </div>
      </div>
      <Pager page={data} offset={offset} size={SIZE} onMove={setOffset} />
    </>
  );
}

function Step({
  path,
  step: { line, depth, title, keys, state, why, scope, edited, result },
}: {
  path: string;
  step: StepView;
}) {
  // In a loop, or with a fallback, the call as it is written may have run too.
  const isReplaced = edited.length > 0 && depth === 0 && !keys.some(([name]) => /^(for|else|retry)$/.test(name));
  return (
    <li id={`step-${line}`} tabIndex={-1} data-step={state} style={{ paddingLeft: 16 + Math.min(depth, 5) * 22 }}>
      <StateIcon state={state} />
      <div className="grow">
        <div className="title">
          {scope ? <a href={`#${path}${query({ tab: "timeline", scope })}`}>{title}</a> : <span>{title}</span>}
          {state !== "done" && state !== "todo" && <small data-state={state}>{STATES[state].word}</small>}
        </div>
        <div className="keys">
          {keys.map(([name, text]) => (
            <p key={name} className="key">
              {name !== "call" && <i>{name}</i>} {name === "call" && isReplaced ? <s>{text}</s> : text}
            </p>
          ))}
          {[...new Set(edited)].map((call) => (
            <p key={call} className="key edited">
              <span className="tag">edited</span> {call}
            </p>
          ))}
          {result !== undefined && <p className="key result">→ {result}</p>}
        </div>
        {why && <p className="why">{why}</p>}
      </div>
    </li>
  );
}
