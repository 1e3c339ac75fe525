import type { ChangeEvent } from "react";
import { type Json, parseJson } from "../../../src/core/json";
import { runPath, send } from "../api";
import { go } from "../route";

/** The options as they were typed. `values` holds the fields of the inputs that a plan needs. */
export type Options = typeof NO_OPTIONS;

export const NO_OPTIONS = {
  values: {} as Record<string, string>,
  input: "",
  require: "",
  trials: "1",
  verify: false,
  yes: false,
};

type Props = { options: Options; inputs?: string[]; onChange(options: Options): void };

/** Fields for the options that any run takes, and one for each of `inputs`. */
export function RunOptions({ options, inputs = [], onChange }: Props) {
  const text = (name: "input" | "require" | "trials") => ({
    value: options[name],
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
      onChange({ ...options, [name]: target.value }),
  });
  const tick = (name: "verify" | "yes", label: string) => (
    <label className="tick">
      <input
        type="checkbox"
        checked={options[name]}
        onChange={() => onChange({ ...options, [name]: !options[name] })}
      />{" "}
      {label}
    </label>
  );
  // A value that was typed stays in view, since it is sent even when the plan no longer reads it.
  const values = new Map(Object.entries(options.values).filter(([, value]) => value !== ""));
  return (
    <>
      {[...new Set([...inputs, ...values.keys()])].map((name) => (
        <label key={name} className="field">
          Input “{name}”
          <input
            value={values.get(name) ?? ""}
            placeholder="As text. Options takes a number or other JSON"
            onChange={({ target }) => onChange({ ...options, values: { ...options.values, [name]: target.value } })}
          />
        </label>
      ))}
      <details className="options">
        <summary>Options</summary>
        <label className="field">
          Input
          <textarea className="mono" rows={2} placeholder="NAME=TEXT or NAME:=JSON, one a line" {...text("input")} />
        </label>
        <label className="field">
          Required tools or facts
          <textarea
            className="mono"
            rows={2}
            placeholder="One a line. The run is not done without them"
            {...text("require")}
          />
        </label>
        <label className="field">
          Trials. With more than one, the run uses lessons and their rules, and learns from each failure
          <input type="number" min={1} max={20} {...text("trials")} />
        </label>
        {tick("verify", "Have a model verify the answer")}
        {tick("yes", "Run writes without asking, unless the config demands an approval")}
      </details>
    </>
  );
}

/** As the CLI's `--input` reads it. */
function namedValue(line: string): [string, Json] {
  const [, name, typed, written = ""] = /^([^=]+?)\s*(:?)=\s*(.*)$/.exec(line) ?? [];
  const value = typed ? parseJson(written) : written;
  if (name === undefined || value === undefined)
    throw new Error(`Write the input “${line}” as NAME=TEXT or NAME:=JSON.`);
  return [name, value];
}

/** The options as the API takes them. */
export function parseOptions({ values, input, require, trials, verify, yes }: Options) {
  const lines = (text: string) => text.match(/\S.*/g) ?? [];
  const fields = Object.entries(values).filter(([, value]) => value !== "");
  return {
    input: Object.fromEntries([...fields, ...lines(input).map(namedValue)]),
    require: lines(require),
    reflect: Number(trials) > 1 ? Number(trials) : undefined,
    verify,
    yes,
  };
}

/** Starts a run, and goes to it. */
export async function startRun(options: Options, what: object): Promise<void> {
  const { id } = await send<{ id: string }>("POST", "/runs", { ...what, ...parseOptions(options) });
  go(runPath(id));
}
