import { Play } from "lucide-react";
import { type FormEvent, useState } from "react";
import type { PlanFile, PlanText, ProjectView } from "../../../src/server/views";
import { get, query, useAction, useApi } from "../api";
import { Choice } from "../parts/choice";
import { Failure } from "../parts/notices";
import { useTitle } from "../route";
import { RunOptions, startRun } from "./options";

const ABOUT: Record<string, string> = {
  react: "think, call and look, a turn at a time",
  plan: "write a plan, check it, then run it",
  hybrid: "plan in outline, and work out each step",
  program: "write a program that tools' results cannot redirect",
  formal: "search the tools' contracts for a plan",
  grounded: "score each next call by what is possible now",
  auto: "choose a strategy for the goal",
};

export function Start({ file }: { file: string | null }) {
  const [from, setFrom] = useState(file ? "plan" : "goal");
  const project = useApi<ProjectView>("/project");
  const plans = useApi<{ items: PlanFile[] }>(from === "plan" ? "/plans" : null);
  const { act, busy, error } = useAction();
  useTitle("New run");

  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = event.currentTarget;
    const { goal, strategy, path } = Object.fromEntries(new FormData(form)) as Record<string, string>;
    act(async () => {
      if (from === "goal") return startRun(form, { goal, strategy });
      return startRun(form, { plan: (await get<PlanText>(`/plan${query({ path })}`)).text });
    });
  }

  return (
    <form className="narrow" onSubmit={submit}>
      <div className="heading">
        <h1>New run</h1>
      </div>
      <div className="card padded stack">
        <Choice
          label="Start from"
          value={from}
          onChange={setFrom}
          options={[
            ["goal", "From a goal"],
            ["plan", "From a saved plan"],
          ]}
        />
        {from === "goal" ? (
          <>
            <label className="field">
              Goal
              <textarea name="goal" rows={4} required placeholder="What should the agent get done?" />
            </label>
            <label className="field">
              Strategy
              <select name="strategy">
                <option value="">The project's default</option>
                {project.data?.strategies.map((name) => (
                  <option key={name} value={name}>
                    {name}: {ABOUT[name]}
                  </option>
                ))}
              </select>
            </label>
          </>
        ) : plans.data?.items.length === 0 ? (
          <p className="hint">
            This folder holds no plan yet. <a href="#/plans/edit">Write one</a>.
          </p>
        ) : (
          <label className="field">
            Plan
            <select key={plans.data?.items.length} name="path" required defaultValue={file ?? undefined}>
              {plans.data?.items.map(({ path, goal }) => (
                <option key={path} value={path}>
                  {goal} ({path})
                </option>
              ))}
            </select>
          </label>
        )}
        <RunOptions />
        <Failure error={error ?? plans.error} />
        <div className="buttons">
          <button type="submit" className="primary" disabled={busy || (from === "plan" && !plans.data?.items.length)}>
            <Play size={15} /> Start
          </button>
        </div>
      </div>
    </form>
  );
}
