import { Play, Save } from "lucide-react";
import { useRef } from "react";
import { mutate } from "swr";
import type { PlanText } from "../../../src/server/views";
import { query, send, useAction, useApi } from "../api";
import { Absent, Failure } from "../parts/notices";
import { go, useTitle } from "../route";
import { RunOptions, startRun } from "../runs/options";
import { useCheck, useDraft } from "./draft";
import { Workbench } from "./workbench";

const BLANK: PlanText = { path: "plan.md", text: "# The goal\n\n- [ ] The first step\n", version: "" };

export default function EditFile({ path }: { path: string | null }) {
  const { data, error } = useApi<PlanText>(path === null ? null : `/plan${query({ path })}`);
  useTitle(path ?? "New plan");
  if (path === null) return <Loaded file={BLANK} />;
  return data ? <Loaded file={data} /> : <Absent error={error} />;
}

function Loaded({ file }: { file: PlanText }) {
  const isNew = file === BLANK;
  const [draft, setDraft] = useDraft(isNew ? "" : file.path, file);
  const checked = useCheck(draft.text);
  const form = useRef<HTMLFormElement>(null);
  const { act, busy, error } = useAction();
  const changed = draft.text !== file.text;

  const save = () =>
    act(async () => {
      const saved = await send<PlanText>("PUT", "/plan", draft);
      await mutate(`/plan${query({ path: saved.path })}`, saved, { revalidate: false });
      setDraft(undefined);
      go(`/plans/edit${query({ path: saved.path })}`);
    });
  const run = () => act(() => startRun(form.current as HTMLFormElement, { plan: draft.text }));

  return (
    <>
      <div className="heading">
        <div className="buttons">
          <h1>{isNew ? "New plan" : file.path}</h1>
          {isNew && (
            <input
              aria-label="File name"
              className="mono name"
              value={draft.path}
              onChange={({ target }) => setDraft({ ...draft, path: target.value })}
            />
          )}
          {changed && <span className="tag">not saved</span>}
        </div>
        <div className="buttons">
          {changed && (
            <button type="button" className="quiet" onClick={() => setDraft(undefined)}>
              Discard changes
            </button>
          )}
          <button type="button" disabled={busy || !(changed || isNew)} onClick={save}>
            <Save size={15} /> Save
          </button>
          <button type="button" className="primary" disabled={busy || !checked.sound} onClick={run}>
            <Play size={15} /> Run
          </button>
        </div>
      </div>
      <Failure error={error} />
      <Workbench text={draft.text} checked={checked} onChange={(text) => setDraft({ ...draft, text })} onSave={save} />
      <form ref={form} className="narrow left" onSubmit={(event) => event.preventDefault()}>
        <RunOptions />
      </form>
    </>
  );
}
