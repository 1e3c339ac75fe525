import { Check, ClipboardCheck } from "lucide-react";
import type { RunView } from "../../../src/server/views";
import { refresh, runPath, send, useAction, useApi } from "../api";
import { useCloseWarning, useDraft } from "../drafts";
import { Absent, Empty, Failure } from "../parts/notices";
import { go, useTitle } from "../route";
import { useName } from "../run/name";
import { useCheck } from "./check";
import { Workbench } from "./workbench";

const DECIDED = "Already decided elsewhere, so your edit was not used. Its text is kept here, for you to copy.";

export default function EditReview({ id, request }: { id: string; request: string }) {
  const path = runPath(id);
  const { data: run, error: unread } = useApi<RunView>(path, { refreshInterval: 2000 });
  const pending = run?.pending.find((one) => one.id === request);
  const proposed = pending?.text;
  const { field: nameField, by } = useName(pending);
  const name = `review ${path} ${request} `;
  const [draft, setDraft] = useDraft<string>(name);
  const text = draft ?? proposed;
  const checked = useCheck(text, { run: id });
  const { act, busy, error } = useAction();
  useCloseWarning(name);
  useTitle("Review the plan");
  if (!run) return <Absent error={unread} />;
  if (text === undefined) {
    return (
      <Empty icon={ClipboardCheck} title="This plan no longer waits">
        It has been decided. <a href={`#${path}`}>Go to the run</a>.
      </Empty>
    );
  }

  const decided = proposed === undefined && !busy;
  // Only the run knows all that a revised plan starts from. It checks the plan again, so it has the last word.
  const approvable = checked.sound || run.plans.length > 1 || run.elsewhere;
  const approve = () =>
    act(async () => {
      try {
        await send("POST", `${path}/approve`, { request, text: draft, by });
        go(path);
        setDraft(undefined);
      } finally {
        await refresh(path);
      }
    });
  return (
    <>
      <div className="heading">
        <div>
          <h1>Review the plan</h1>
          <p className="hint">Approving it approves the calls that are written in it.</p>
        </div>
        <div className="buttons">
          {!decided && nameField}
          <a className="button" href={`#${path}`}>
            Back to the run
          </a>
          <button type="button" className="primary" disabled={busy || decided || !approvable} onClick={approve}>
            <Check size={16} /> Approve and run
          </button>
        </div>
      </div>
      <Failure error={decided ? new Error(DECIDED) : error} />
      <Workbench text={text} checked={checked} onChange={(next) => setDraft(next === proposed ? undefined : next)} />
    </>
  );
}
