import { EditorView } from "@codemirror/view";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { ToolView } from "../../../src/server/views";
import { useApi } from "../api";
import { counted } from "../format";
import Graph from "../parts/graph";
import { Failure, Loading } from "../parts/notices";
import { Badge } from "../parts/state";
import type { Checked } from "./draft";
import { goToLine, mark, planEditor } from "./editor";

const MOST_LISTED = 50;

type Props = { text: string; checked: Checked; onChange(text: string): void; onSave?(): void };

/** The editor, the checker's problems and the graph. */
export function Workbench({ text, checked: { report, current, error }, onChange, onSave }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  const { data: tools } = useApi<{ items: ToolView[] }>("/tools");
  const changed = useEffectEvent(onChange);
  const save = useEffectEvent(() => onSave?.());
  const toolsNow = useEffectEvent(() => tools?.items ?? []);
  const textNow = useEffectEvent(() => text);

  useEffect(() => {
    const extensions = planEditor({ changed, save, tools: toolsNow });
    const editor = new EditorView({ parent: host.current as HTMLElement, doc: textNow(), extensions });
    setView(editor);
    return () => editor.destroy();
  }, []);

  useEffect(() => {
    if (view && !view.state.doc.eq(view.state.toText(text))) {
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text }, userEvent: "reload" });
    }
  }, [view, text]);

  useEffect(() => {
    if (view && report && current) mark(view, report);
  }, [view, report, current]);

  const faulty = new Set(report?.problems.map(({ line }) => line));
  const remarks = [
    ...(report?.problems.map((problem) => ({ ...problem, state: "failed" })) ?? []),
    ...(report?.warnings.map((warning) => ({ ...warning, state: "waiting" })) ?? []),
  ];
  return (
    <div className="pair workbench">
      <div className="card">
        <div ref={host} />
        <section className="problems" aria-label="Problems">
          <output>
            {report && faulty.size > 0 && <Badge state="failed">{counted(report.problems.length, "problem")}</Badge>}
            {report && faulty.size === 0 && <Badge state="done">No problems</Badge>}
            <span className="hint">Ctrl+Space completes tools and keys</span>
          </output>
          <Failure error={error} />
          {remarks.slice(0, MOST_LISTED).map(({ line, message, state }) => (
            <button key={line + message} type="button" onClick={() => view && goToLine(view, line)}>
              <b data-state={state}>Line {line}</b> <span>{message}</span>
            </button>
          ))}
        </section>
      </div>
      <div className="card">
        {report ? (
          <Graph graph={report.graph} label="Graph of the plan" onPick={(line) => view && goToLine(view, line)} />
        ) : (
          !error && <Loading />
        )}
      </div>
    </div>
  );
}
