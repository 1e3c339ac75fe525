import { type Json, parseJson } from "../../../src/core/json";
import { runPath, send } from "../api";
import { go } from "../route";

/** Fields for the options that any run takes. `startRun` reads them from their form. */
export function RunOptions() {
  return (
    <details className="options">
      <summary>Options</summary>
      <label className="field">
        Input
        <textarea name="input" className="mono" rows={2} placeholder="NAME=TEXT or NAME:=JSON, one a line" />
      </label>
      <label className="field">
        Required tools or facts
        <textarea name="require" className="mono" rows={2} placeholder="One a line. The run is not done without them" />
      </label>
      <label className="field">
        Trials, with a lesson from each that fails
        <input name="reflect" type="number" min={1} max={20} defaultValue={1} />
      </label>
      <label className="tick">
        <input name="verify" type="checkbox" /> Have a model verify the answer
      </label>
      <label className="tick">
        <input name="yes" type="checkbox" /> Run writes without asking, unless the config demands an approval
      </label>
    </details>
  );
}

/** As the command's `--input` reads it. */
function namedValue(line: string): [string, Json] {
  const [, name, typed, written = ""] = /^([^=]+?)\s*(:?)=\s*(.*)$/.exec(line) ?? [];
  const value = typed ? parseJson(written) : written;
  if (name === undefined || value === undefined)
    throw new Error(`Write the input “${line}” as NAME=TEXT or NAME:=JSON.`);
  return [name, value];
}

/** Starts a run with the form's options, and goes to it. */
export async function startRun(form: HTMLFormElement, what: object): Promise<void> {
  const fields = new FormData(form);
  const lines = (name: string) => String(fields.get(name)).match(/\S.*/g) ?? [];
  const trials = Number(fields.get("reflect"));
  const { id } = await send<{ id: string }>("POST", "/runs", {
    ...what,
    input: Object.fromEntries(lines("input").map(namedValue)),
    require: lines("require"),
    reflect: trials > 1 ? trials : undefined,
    verify: fields.has("verify"),
    yes: fields.has("yes"),
  });
  go(runPath(id));
}
