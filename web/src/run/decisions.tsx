import { Check, CircleHelp, ClipboardList, Hand, MessageCircleQuestion, TriangleAlert } from "lucide-react";
import { type FormEvent, type MouseEvent, type ReactNode, useState } from "react";
import { isObject, parseJson } from "../../../src/core/json";
import type { PendingView, RunView } from "../../../src/server/views";
import { refresh, runPath, send, useAction } from "../api";
import { number, pretty, visible } from "../format";
import { takeFocus } from "../parts/focus";
import { Failure } from "../parts/notices";
import { Code } from "../parts/text";

const MOST_SHOWN = 20;

const KINDS = {
  approval: { Icon: Hand, title: "Approve this call?" },
  review: { Icon: ClipboardList, title: "Review this before it runs" },
  question: { Icon: MessageCircleQuestion, title: "A question for you" },
  uncertain: { Icon: CircleHelp, title: "Did this write happen?" },
};

export function Decisions({ run }: { run: RunView }) {
  const hidden = run.pending.length - MOST_SHOWN;
  return (
    <>
      {run.pending.slice(0, MOST_SHOWN).map((request) => (
        <Decision key={request.id} path={runPath(run.id)} request={request} />
      ))}
      {hidden > 0 && <p className="hint">{number(hidden)} more wait behind these.</p>}
    </>
  );
}

function Decision({ path, request }: { path: string; request: PendingView }) {
  const [mode, setMode] = useState<"look" | "edit" | "deny">("look");
  const { act, busy, error } = useAction();
  const { Icon, title } = KINDS[request.kind];

  const decide = (action: string, body: () => object = () => ({})) =>
    act(async () => {
      await send("POST", `${path}/${action}`, { request: request.id, ...body() });
      await refresh(path);
    });

  /** A form with one field, whose text becomes the body of `action`. */
  const form = (action: string, body: (text: string) => object, field: ReactNode, verb: string) => (
    <form
      className="stack"
      onSubmit={(event: FormEvent<HTMLFormElement>) => {
        event.preventDefault();
        const text = String(new FormData(event.currentTarget).get("text"));
        decide(action, () => body(text));
      }}
    >
      {field}
      <div className="buttons">
        <button type="submit" className={action === "deny" ? "danger" : "primary"}>
          {verb}
        </button>
        {mode !== "look" && <Button onClick={() => setMode("look")}>Back</Button>}
      </div>
    </form>
  );

  function controls() {
    if (mode === "deny") {
      const field = (
        <input name="text" aria-label="Reason" placeholder="Why not? The model reads this" ref={takeFocus} />
      );
      return form("deny", (reason) => ({ reason: reason || undefined }), field, "Deny");
    }
    if (mode === "edit") {
      const json = JSON.stringify(request.args, null, 2);
      const field = (
        <textarea name="text" className="mono" aria-label="Arguments" rows={6} defaultValue={json} ref={takeFocus} />
      );
      return form("approve", editedArguments, field, "Approve as edited");
    }
    if (request.kind === "question") {
      const field = <textarea name="text" aria-label="Your answer" rows={2} required />;
      return form("reply", (text) => ({ text }), field, "Answer");
    }
    if (request.kind === "uncertain") {
      return (
        <div className="buttons">
          <Button onClick={() => decide("settle", () => ({ verdict: "happened" }))}>It happened: go on</Button>
          <Button onClick={() => decide("settle", () => ({ verdict: "not-happened" }))}>
            It did not: run it again
          </Button>
        </div>
      );
    }
    return (
      <div className="buttons">
        <button type="button" className="primary" onClick={() => decide("approve")}>
          <Check size={16} /> Approve
        </button>
        {request.kind === "approval" && <Button onClick={() => setMode("edit")}>Edit arguments</Button>}
        {request.plan && (
          <a className="button" href={`#${path}/review/${encodeURIComponent(request.id)}`}>
            Edit plan
          </a>
        )}
        <Button onClick={() => setMode("deny")}>Deny…</Button>
      </div>
    );
  }

  return (
    <section className="card padded stack decision" aria-label={title}>
      <div>
        <h2 className="label">
          <Icon size={16} /> {title} {request.tool && <code>{visible(request.tool)}</code>}
        </h2>
        <p className={request.kind === "question" ? "plain" : "plain hint"}>{request.why}</p>
      </div>
      {request.tool !== null && <Arguments request={request} />}
      {request.text !== undefined && <Code>{visible(request.text.replaceAll("\r\n", "\n"))}</Code>}
      <fieldset disabled={busy} onClickCapture={firstClickOnly}>
        {controls()}
      </fieldset>
      <Failure error={error} />
    </section>
  );
}

/** The next request appears where the last one was, and the second half of a double click must not decide it unseen. */
function firstClickOnly(event: MouseEvent): void {
  if (event.detail > 1) event.stopPropagation();
}

const Button = (props: { onClick(): void; children: string }) => <button type="button" {...props} />;

function editedArguments(text: string): object {
  const args = parseJson(text);
  if (!isObject(args)) throw new Error('The arguments must be one JSON object, such as {"item": "milk"}.');
  return { args };
}

/** Never clipped: what is approved must be what was seen. */
function Arguments({ request: { args, sources = {} } }: { request: PendingView }) {
  const entries = isObject(args) ? Object.entries(args) : [];
  if (entries.length === 0) return <p className="hint">It has no arguments.</p>;
  return (
    <dl className="arguments">
      {entries.map(([name, value]) => (
        <div key={name}>
          <dt>{visible(name)}</dt>
          <dd>
            <pre>{visible(typeof value === "string" ? `"${value}"` : pretty(value))}</pre>
            {Object.hasOwn(sources, name) && (
              <p className="source">
                <TriangleAlert size={14} /> Not from you. Source: {sources[name]?.join(", ")}
              </p>
            )}
          </dd>
        </div>
      ))}
    </dl>
  );
}
