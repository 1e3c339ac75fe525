import { PenLine, ReceiptText, ShieldCheck, TriangleAlert } from "lucide-react";
import type { FormEvent } from "react";
import type { RunView } from "../../../src/server/views";
import { refresh, runPath, send, useAction } from "../api";
import { useDraft } from "../drafts";
import { number, pretty, visible } from "../format";
import { focusStatus } from "../parts/focus";
import { Failure } from "../parts/notices";
import { Code, Prose } from "../parts/text";

/** The model's words beside the receipt. Only words that passed the audit are ever headed "Answer". */
export function Answer({ run, writing }: { run: RunView; writing: string }) {
  if (run.reason === "running") return writing ? <Draft title="Being written, not verified" text={writing} /> : null;
  if (run.pending.length > 0 || run.queued) return null;
  const over = run.reason !== "cancelled" && run.reason !== "interrupted" && run.reason !== "model";
  return (
    <>
      {run.reply && <p className="hint said">You last said: {run.reply}</p>}
      <NotDone writes={run.notDone} />
      <div className="pair">
        <Words run={run} />
        <section className="card padded" aria-label="Receipt">
          <h2 className="label">
            <ReceiptText size={16} /> Receipt <small>written from the journal</small>
          </h2>
          <p className="plain receipt">{run.summary}</p>
        </section>
      </div>
      {over && !run.elsewhere && run.usage.modelCalls > 0 && <FollowUp path={runPath(run.id)} />}
    </>
  );
}

const MAX_NOT_DONE = 100;

function NotDone({ writes }: { writes: RunView["notDone"] }) {
  if (writes.length === 0) return null;
  return (
    <section className="card padded not-done" aria-label="Not done">
      <h2 className="label">
        <TriangleAlert size={16} /> Not done as asked <small>from the journal, whatever the answer says</small>
      </h2>
      <ul>
        {writes.slice(0, MAX_NOT_DONE).map((write, n) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: two equal writes are two lines
          <li key={n} className="plain">
            <code>{visible(write.call)}</code> {write.why}
          </li>
        ))}
        {writes.length > MAX_NOT_DONE && <li className="hint">And {number(writes.length - MAX_NOT_DONE)} more.</li>}
      </ul>
    </section>
  );
}

const HEADINGS = {
  passed: { Icon: ShieldCheck, title: "Answer", remark: "passed the audit" },
  partial: { Icon: TriangleAlert, title: "Answer", remark: "its words are not checked against what was not done" },
  conceded: { Icon: TriangleAlert, title: "The model gave up", remark: "its words are not verified" },
};

function Words({ run: { status, answer, draft, value, notDone } }: { run: RunView }) {
  if (answer === null && draft !== null) return <Draft title="Unverified draft, not an answer" text={draft} />;
  if (!answer && value === null) return null;
  const kind = status !== "done" ? "conceded" : notDone.length > 0 ? "partial" : "passed";
  const { Icon, title, remark } = HEADINGS[kind];
  return (
    <section className="card padded" data-words={kind} aria-label={status === "done" ? "Answer" : "Concession"}>
      <h2 className="label">
        <Icon size={16} /> {title} <small>{remark}</small>
      </h2>
      {answer && <Prose text={answer} />}
      {value !== null && pretty(value) !== answer && <Code>{pretty(value)}</Code>}
    </section>
  );
}

/** A draft stays plain text, so that it has none of an answer's finish. */
function Draft({ title, text }: { title: string; text: string }) {
  return (
    <section className="card padded" data-words="draft" aria-label="Draft">
      <h2 className="label">
        <PenLine size={16} /> {title}
      </h2>
      <p className="plain">{text}</p>
    </section>
  );
}

function FollowUp({ path }: { path: string }) {
  const { act, busy, error } = useAction();
  const [text = "", setText] = useDraft<string>(`reply ${path}`);
  function submit(event: FormEvent) {
    event.preventDefault();
    act(async () => {
      await send("POST", `${path}/reply`, { text });
      setText(undefined);
      focusStatus();
      await refresh(path);
    });
  }
  return (
    <form onSubmit={submit}>
      <div className="toolbar follow-up">
        <input
          value={text}
          onChange={({ target }) => setText(target.value)}
          className="grow"
          required
          aria-label="Follow up"
          placeholder="Follow up on this run…"
        />
        <button type="submit" disabled={busy}>
          Send
        </button>
      </div>
      <Failure error={error} />
    </form>
  );
}
