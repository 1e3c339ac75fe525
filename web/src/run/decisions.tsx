import { Check, CircleHelp, ClipboardList, Hand, MessageCircleQuestion, TriangleAlert } from "lucide-react";
import type { FormEvent, MouseEvent, ReactNode } from "react";
import { isObject, parseJson } from "../../../src/core/json";
import type { PendingView, RunView } from "../../../src/server/views";
import { refresh, runPath, send, useAction } from "../api";
import { useCloseWarning, useDraft } from "../drafts";
import { number, pretty, visible } from "../format";
import { focusStatus, takeFocus } from "../parts/focus";
import { Failure } from "../parts/notices";
import { Code } from "../parts/text";
import { useName } from "./name";

const MAX_SHOWN = 20;

const KINDS = {
  approval: { Icon: Hand, title: "Approve this call?" },
  review: { Icon: ClipboardList, title: "Review this before it runs" },
  question: { Icon: MessageCircleQuestion, title: "A question for you" },
  uncertain: { Icon: CircleHelp, title: "Did this write happen?" },
  result: { Icon: CircleHelp, title: "What was its result?" },
};

export function Decisions({ run }: { run: RunView }) {
  const hidden = run.pending.length - MAX_SHOWN;
  return (
    <>
      {run.pending.slice(0, MAX_SHOWN).map((request) => (
        <Decision
          key={request.key}
          path={runPath(run.id)}
          request={request}
          isStuck={run.elsewhere && run.status !== "paused"}
        />
      ))}
      {hidden > 0 && <p className="hint">{number(hidden)} more wait behind these.</p>}
    </>
  );
}

type Typed = { mode: "look" | "edit" | "deny"; text: string };

const UNTOUCHED: Typed = { mode: "look", text: "" };

/** `isStuck` says that only the program that owns the run can raise this request. */
function Decision({ path, request, isStuck }: { path: string; request: PendingView; isStuck: boolean }) {
  // Deciding another request takes this one off the screen until the run pauses again.
  const name = `request ${path} ${request.key} `;
  const [{ mode, text } = UNTOUCHED, setTyped] = useDraft<Typed>(name);
  const { act, busy, error } = useAction();
  const { Icon, title } = KINDS[request.needsResult ? "result" : request.kind];
  const { field: nameField, by } = useName(request);
  useCloseWarning(name);

  const decide = (action: string, body: () => object = () => ({})) =>
    act(async () => {
      await send("POST", `${path}/${action}`, { request: request.id, by, ...body() });
      focusStatus();
      await refresh(path);
      setTyped(undefined);
    });

  const typing = {
    value: text,
    onChange: ({ target }: { target: { value: string } }) =>
      setTyped(mode === "look" && !target.value ? undefined : { mode, text: target.value }),
  };

  /** A form with one field, which `body` reads for `action`. */
  const form = (action: string, body: () => object, field: ReactNode, verb: string) => (
    <form
      className="stack"
      onSubmit={(event: FormEvent) => {
        event.preventDefault();
        decide(action, body);
      }}
    >
      {field}
      <div className="buttons">
        <button type="submit" className={action === "deny" ? "danger" : "primary"}>
          {verb}
        </button>
        {mode !== "look" && <Button onClick={() => setTyped(undefined)}>Back</Button>}
      </div>
    </form>
  );

  function controls() {
    if (isStuck)
      return <p className="hint">Start the program that owns this run again. Then it can be settled here.</p>;
    if (mode === "deny") {
      const field = (
        <input aria-label="Reason" placeholder="Why not? The model reads this" ref={takeFocus} {...typing} />
      );
      return form("deny", () => ({ reason: text || undefined }), field, "Deny");
    }
    if (mode === "edit") {
      const field = <textarea className="mono" aria-label="Arguments" rows={6} ref={takeFocus} {...typing} />;
      return form("approve", () => editedArguments(text), field, "Approve as edited");
    }
    if (request.kind === "question") {
      return form(
        "reply",
        () => ({ text }),
        <textarea aria-label="Your answer" rows={2} required {...typing} />,
        "Answer",
      );
    }
    if (request.kind === "uncertain") {
      return (
        <div className="stack">
          <label className="field">
            {request.needsResult ? "Result, as JSON" : "Result, as JSON, if it happened and you know it"}
            <textarea className="mono" rows={2} {...typing} />
          </label>
          <div className="buttons">
            <Button onClick={() => decide("settle", () => ({ verdict: "happened", ...typedResult(text) }))}>
              It happened: go on
            </Button>
            {!request.needsResult && (
              <Button onClick={() => decide("settle", () => ({ verdict: "not-happened" }))}>
                It did not: run it again
              </Button>
            )}
          </div>
        </div>
      );
    }
    return (
      <div className="buttons">
        <button type="button" className="primary" onClick={() => decide("approve")}>
          <Check size={16} /> Approve
        </button>
        {request.kind === "approval" && (
          <Button onClick={() => setTyped({ mode: "edit", text: JSON.stringify(request.args, null, 2) })}>
            Edit arguments
          </Button>
        )}
        {request.plan && (
          <a className="button" href={`#${path}/review/${encodeURIComponent(request.id)}`}>
            Edit plan
          </a>
        )}
        <Button onClick={() => setTyped({ mode: "deny", text: "" })}>Deny…</Button>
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
        {request.approver && <p className="hint">It is for the {request.approver} to decide.</p>}
        {request.expires && (
          <p className="hint">It counts as denied from {new Date(request.expires).toLocaleString()}.</p>
        )}
      </div>
      {request.tool !== null && <Arguments request={request} />}
      {request.text !== undefined && <Code>{visible(request.text.replaceAll("\r\n", "\n"))}</Code>}
      {!isStuck && nameField}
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

function typedResult(text: string): object {
  if (text.trim() === "") return {};
  const result = parseJson(text);
  if (result === undefined)
    throw new Error('The result must be JSON, such as {"id": "P7"}. Put text in double quotes.');
  return { result };
}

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
