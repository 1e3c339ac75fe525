import { Play } from "lucide-react";
import { type FormEvent, useState } from "react";
import type { PlanList, ProjectView } from "../../../src/server/views";
import { useAction, useApi } from "../api";
import { useDraft } from "../drafts";
import { Choice } from "../parts/choice";
import { Failure } from "../parts/notices";
import { useCheck } from "../plans/check";
import { editorPath, usePlanFile } from "../plans/file";
import { Problems } from "../plans/problems";
import { go, useTitle } from "../route";
import { NO_OPTIONS, RunOptions, startRun } from "./options";

const ABOUT: Record<string, string> = {
  react: "think, call and look, a turn at a time",
  plan: "write a plan, check it, then run it",
  hybrid: "plan in outline, and work out each step",
  program: "write a program that tools' results cannot redirect",
  formal: "search the tools' contracts for a plan",
  grounded: "score each next call by what is possible now",
  auto: "choose a strategy for the goal",
};

const BLANK = { goal: "", strategy: "", options: NO_OPTIONS };

export function Start({ file }: { file: string | null }) {
  const [from, setFrom] = useState(file ? "plan" : "goal");
  const [form = BLANK, setForm] = useDraft<typeof BLANK>("new run");
  const { goal, strategy, options } = form;
  const project = useApi<ProjectView>("/project");
  const list = useApi<PlanList>(from === "plan" ? "/plans" : null);
  const plans = list.data && [...list.data.items, ...list.data.others];
  const [chosen, setChosen] = useState(file);
  const path = from === "plan" ? (chosen ?? plans?.[0]?.path ?? "") : "";
  const disk = usePlanFile(path);
  const checked = useCheck(disk.file?.text, options);
  const { act, busy, error } = useAction();
  useTitle("New run");

  function submit(event: FormEvent) {
    event.preventDefault();
    act(async () => {
      if (from === "plan") await disk.assertFresh();
      await startRun(options, from === "goal" ? { goal, strategy } : { plan: disk.file?.text });
      setForm(undefined);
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
              <textarea
                rows={4}
                required
                placeholder="What should the agent get done?"
                value={goal}
                onChange={({ target }) => setForm({ ...form, goal: target.value })}
              />
            </label>
            <label className="field">
              Strategy
              <select value={strategy} onChange={({ target }) => setForm({ ...form, strategy: target.value })}>
                <option value="">The project's default</option>
                {project.data?.strategies.map((name) => (
                  <option key={name} value={name}>
                    {name}: {ABOUT[name]}
                  </option>
                ))}
              </select>
            </label>
          </>
        ) : plans?.length === 0 && !path ? (
          <p className="hint">
            This folder holds no plan yet. <a href="#/plans/edit">Write one</a>.
          </p>
        ) : (
          <label className="field">
            Plan
            <select value={path} onChange={({ target }) => setChosen(target.value)}>
              {!plans?.some((plan) => plan.path === path) && <option value={path}>{path}</option>}
              {plans?.map(({ path, goal }) => (
                <option key={path} value={path}>
                  {goal} ({path})
                </option>
              ))}
            </select>
          </label>
        )}
        {disk.file && <Problems checked={checked} onPick={() => go(editorPath(path))} />}
        <RunOptions
          options={options}
          inputs={checked.report?.inputs}
          onChange={(options) => setForm({ ...form, options })}
        />
        <Failure error={error ?? disk.error ?? list.error} />
        <div className="buttons">
          <button type="submit" className="primary" disabled={busy || (from === "plan" && !checked.sound)}>
            <Play size={15} /> Start
          </button>
        </div>
      </div>
    </form>
  );
}
