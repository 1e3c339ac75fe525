import { useState } from "react";
import type { RunView } from "../../../src/server/views";
import { runPath } from "../api";
import { Choice } from "../parts/choice";
import { Source } from "./source";
import { Rows } from "./timeline";

export function Program({ run }: { run: RunView }) {
  const [chosen, setChosen] = useState<number>();
  const [view, setView] = useState("text");
  const n = chosen ?? run.programs.length - 1;
  const [path, key = "", before = null] = [runPath(run.id), run.programs[n], run.programs[n - 1]];
  return (
    <>
      {run.programs.length > 1 && (
        <div className="toolbar">
          <Choice
            label="Show the program as"
            value={view}
            onChange={setView}
            options={[
              ["text", "Code"],
              ["changes", "What changed"],
            ]}
          />
          <select aria-label="Version of the program" value={n} onChange={({ target }) => setChosen(+target.value)}>
            {run.programs.map((one, index) => (
              <option key={one} value={index}>
                Program {index + 1} of {run.programs.length}
              </option>
            ))}
          </select>
        </div>
      )}
      <div className="stack">
        <Source path={path} entry={key} before={view === "changes" ? before : null} />
        <Rows key={key} path={path} filter={{ only: "calls", program: key }} />
      </div>
    </>
  );
}
