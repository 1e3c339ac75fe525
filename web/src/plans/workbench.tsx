import { EditorView } from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import type { ToolView } from "../../../src/server/views";
import { useApi } from "../api";
import Graph from "../parts/graph";
import { Loading } from "../parts/notices";
import type { Checked } from "./check";
import { goToLine, mark, planEditor } from "./editor";
import { Problems } from "./problems";

type Props = { text: string; checked: Checked; onChange(text: string): void; onSave?(): void };

/** The editor, the checker's problems and the graph. */
export function Workbench({ text, checked, onChange, onSave }: Props) {
  const { report, current, error } = checked;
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

  // Before the next key press can reach the editor.
  useLayoutEffect(() => {
    if (view && !view.state.doc.eq(view.state.toText(text))) {
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text }, userEvent: "reload" });
    }
  }, [view, text]);

  useEffect(() => {
    if (view && report && current) mark(view, report);
  }, [view, report, current]);

  const pick = (line: number) => view && goToLine(view, line);
  return (
    <div className="pair workbench">
      <div className="card">
        <div ref={host} />
        <Problems checked={checked} hint="Ctrl+Space completes tools and keys" onPick={pick} />
      </div>
      <div className="card">
        {report ? <Graph graph={report.graph} label="Graph of the plan" onPick={pick} /> : !error && <Loading />}
      </div>
    </div>
  );
}
