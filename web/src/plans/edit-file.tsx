import { Play, Save, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { Changes } from "../parts/changes";
import { takeFocus } from "../parts/focus";
import { Absent, Failure } from "../parts/notices";
import { useTitle } from "../route";
import { NO_OPTIONS, RunOptions, startRun } from "../runs/options";
import { useCheck } from "./check";
import { usePlanEdit } from "./file";
import { Workbench } from "./workbench";

/** `path` is empty for a new plan. The first save changes it, and leaves the editor as it is. */
export default function EditFile({ path }: { path: string }) {
  const { disk, plan, change, changed, theirs, discard, save, act, busy, error } = usePlanEdit(path);
  const [options, setOptions] = useState(NO_OPTIONS);
  const checked = useCheck(plan?.text, options);
  useTitle(path || "New plan");
  if (!plan) return <Absent error={disk.error} />;

  const isNewFile = plan.version === "";
  const run = () =>
    act(async () => {
      if (path && !changed) await disk.assertFresh();
      await startRun(options, { plan: plan.text });
    });
  const saveAs = () => change({ path: path.replace(/\.\w+$/, " copy$&"), version: "" });
  const overwrite = (version: string) => {
    change({ version });
    save();
  };

  return (
    <>
      <div className="heading">
        <div className="buttons">
          <h1>{path || "New plan"}</h1>
          {isNewFile && (
            <input
              aria-label="File name"
              className="mono name"
              value={plan.path}
              ref={path ? takeFocus : undefined}
              onChange={({ target }) => change({ path: target.value })}
            />
          )}
          {changed && <span className="tag">not saved</span>}
        </div>
        <div className="buttons">
          {changed && (
            <button type="button" className="quiet" onClick={discard}>
              Discard changes
            </button>
          )}
          {!isNewFile && (
            <button type="button" onClick={saveAs}>
              Save as…
            </button>
          )}
          <button type="button" disabled={busy || !(changed || isNewFile)} onClick={save}>
            <Save size={15} /> Save
          </button>
          <button type="button" className="primary" disabled={busy || !checked.sound} onClick={run}>
            <Play size={15} /> Run
          </button>
        </div>
      </div>
      <Failure error={error} />
      {disk.missing && <Failure error={new Error(`“${path}” was renamed or deleted. Your text is still here.`)} />}
      {theirs && (
        <section className="card padded stack decision" aria-label="Conflict">
          <h2 className="label">
            <TriangleAlert size={16} /> This file changed on disk while you edited it
            <small>− on disk, + yours</small>
          </h2>
          <Changes before={theirs.text} after={plan.text} />
          <div className="buttons">
            <button type="button" onClick={() => overwrite(theirs.version)}>
              Overwrite it with mine
            </button>
            <span className="hint">Save as keeps both. Discard changes keeps the one on disk.</span>
          </div>
        </section>
      )}
      <Workbench text={plan.text} checked={checked} onChange={(text) => change({ text })} onSave={save} />
      <div className="narrow left stack">
        <RunOptions options={options} inputs={checked.report?.inputs} onChange={setOptions} />
      </div>
    </>
  );
}
