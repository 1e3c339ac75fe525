import { Check, ClipboardCheck } from "lucide-react";
import type { RunView } from "../../../src/server/views";
import { refresh, runPath, send, useAction, useApi } from "../api";
import { Absent, Empty, Failure } from "../parts/notices";
import { go, useTitle } from "../route";
import { useCheck, useDraft } from "./draft";
import { Workbench } from "./workbench";

type Props = { id: string; request: string };

export default function EditReview({ id, request }: Props) {
  const { data, error } = useApi<RunView>(runPath(id));
  useTitle("Review the plan");
  if (!data) return <Absent error={error} />;
  const text = data.pending.find((one) => one.id === request)?.text;
  if (text !== undefined) return <Loaded id={id} request={request} proposed={text} revised={data.plans.length > 1} />;
  return (
    <Empty icon={ClipboardCheck} title="This plan no longer waits">
      It has been decided. <a href={`#${runPath(id)}`}>Go to the run</a>.
    </Empty>
  );
}

/** Only the run knows all that a `revised` plan starts from, and it checks the plan again, so the last word is its own. */
function Loaded({ id, request, proposed, revised }: Props & { proposed: string; revised: boolean }) {
  const path = runPath(id);
  const [text, setText] = useDraft(`${path} ${request}`, proposed);
  const checked = useCheck(text, id);
  const { act, busy, error } = useAction();
  const approve = () =>
    act(async () => {
      await send("POST", `${path}/approve`, { request, ...(text !== proposed && { text }) });
      go(path);
      setText(undefined);
      await refresh(path);
    });
  return (
    <>
      <div className="heading">
        <div>
          <h1>Review the plan</h1>
          <p className="hint">Approving it approves the calls that are written in it.</p>
        </div>
        <div className="buttons">
          <a className="button" href={`#${path}`}>
            Back to the run
          </a>
          <button type="button" className="primary" disabled={busy || !(checked.sound || revised)} onClick={approve}>
            <Check size={16} /> Approve and run
          </button>
        </div>
      </div>
      <Failure error={error} />
      <Workbench text={text} checked={checked} onChange={setText} />
    </>
  );
}
