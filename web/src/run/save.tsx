import { Save } from "lucide-react";
import { type FormEvent, useState } from "react";
import { send, useAction } from "../api";
import { Dialog } from "../parts/dialog";
import { Failure } from "../parts/notices";
import { editorPath } from "../plans/file";
import { go } from "../route";

/** Turns a finished run into a plan, and opens that for review. */
export function SaveRun({ path }: { path: string }) {
  const [open, setOpen] = useState(false);
  const [file, setFile] = useState("routine.md");
  const { act, busy, error } = useAction();
  function submit(event: FormEvent) {
    event.preventDefault();
    act(async () => {
      await send("POST", `${path}/save`, { path: file });
      go(editorPath(file));
    });
  }
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        <Save size={15} /> Save as a plan…
      </button>
      {open && (
        <Dialog title="Save this run as a plan" onClose={() => setOpen(false)}>
          <form className="stack" onSubmit={submit}>
            <p>
              A model writes a plan that runs again with no model. It is tested only on the path that this run took, so
              read it before you rely on it.
            </p>
            <label className="field">
              File name
              <input className="mono" required value={file} onChange={({ target }) => setFile(target.value)} />
            </label>
            <Failure error={error} />
            <div className="buttons">
              <button type="submit" className="primary" disabled={busy}>
                {busy ? "Writing and testing…" : "Save"}
              </button>
            </div>
          </form>
        </Dialog>
      )}
    </>
  );
}
