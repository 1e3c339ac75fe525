import { GraduationCap } from "lucide-react";
import { type FormEvent, useState } from "react";
import type { Lesson, LessonRule } from "../../src/core/lessons";
import type { Paged } from "../../src/server/views";
import { query, refresh, runPath, send, useAction, useApi } from "./api";
import { useDraft } from "./drafts";
import { ago } from "./format";
import { Confirm } from "./parts/dialog";
import { takeFocus } from "./parts/focus";
import { Absent, Empty, Failure } from "./parts/notices";
import { Pager } from "./parts/pager";
import { useTitle } from "./route";

const SIZE = 50;

export function Lessons() {
  const [offset, setOffset] = useState(0);
  const { data, error } = useApi<Paged<Lesson>>(`/lessons${query({ offset, limit: SIZE })}`);
  useTitle("Lessons");
  return (
    <div className="narrow">
      <div className="heading">
        <div>
          <h1>Lessons</h1>
          <p className="hint">What failed trials taught. Only a run with more than one trial uses them.</p>
        </div>
      </div>
      {!data && <Absent error={error} />}
      {data?.items.length === 0 && offset === 0 && (
        <Empty icon={GraduationCap} title="No lessons yet">
          <a href="#/start">Start a run</a> with more than one trial. Each trial that fails leaves a lesson here.
        </Empty>
      )}
      <ul className="stack">
        {data?.items.map((lesson) => (
          <Card key={lesson.id} lesson={lesson} />
        ))}
      </ul>
      {data && <Pager page={data} offset={offset} size={SIZE} onMove={setOffset} />}
    </div>
  );
}

function ruleText(rule: LessonRule): string {
  if (rule.kind === "after") return `${rule.tool} only after ${rule.first}`;
  return `never ${rule.tool} with ${JSON.stringify(rule.args)}`;
}

function Card({ lesson }: { lesson: Lesson }) {
  const [draft, setDraft] = useDraft<string>(`lesson ${lesson.id}`);
  const { act, busy, error } = useAction();
  const path = `/lessons/${encodeURIComponent(lesson.id)}`;

  function save(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const fields = new FormData(event.currentTarget);
    act(async () => {
      await send("PATCH", path, { text: draft, ...(!fields.has("rule") && { rule: null }) });
      await refresh("/lessons");
      setDraft(undefined);
    });
  }

  if (draft !== undefined) {
    return (
      <li className="card padded">
        <form className="stack" onSubmit={save}>
          <textarea
            aria-label="Lesson"
            rows={3}
            required
            value={draft}
            onChange={({ target }) => setDraft(target.value)}
            ref={takeFocus}
          />
          {lesson.rule && (
            <label className="tick">
              <input name="rule" type="checkbox" defaultChecked /> Keep its rule: {ruleText(lesson.rule)}
            </label>
          )}
          <Failure error={error} />
          <div className="buttons">
            <button type="submit" className="primary" disabled={busy}>
              Save
            </button>
            <button type="button" onClick={() => setDraft(undefined)}>
              Discard changes
            </button>
          </div>
        </form>
      </li>
    );
  }
  return (
    <li className="card padded stack">
      <p className="plain">{lesson.text}</p>
      {lesson.rule && (
        <p className="hint">
          Rule: <code>{ruleText(lesson.rule)}</code>{" "}
          {lesson.retired
            ? "It kept failing, and is no longer enforced."
            : "The gate enforces it only in runs with more than one trial (--reflect), a similar goal and this lesson's scope."}
        </p>
      )}
      <div className="buttons">
        <span className="hint grow">
          {lesson.run === null ? lesson.goal : <a href={`#${runPath(lesson.run)}`}>{lesson.goal}</a>}
          <br />
          {ago(lesson.created)} · helped {lesson.helped}, failed {lesson.failed}
          {lesson.scope && ` · scope ${lesson.scope}`}
        </span>
        <button type="button" onClick={() => setDraft(lesson.text)}>
          Edit
        </button>
        <Confirm
          label="Forget"
          question="Forget this lesson?"
          action={() => send("DELETE", path).then(() => refresh("/lessons"))}
        >
          Later runs will not see it, and the gate will not enforce its rule, even in a run that is paused now.
        </Confirm>
      </div>
    </li>
  );
}
