// The check of a program's text against the run as it stands.
import { type CheckOptions, type Reading, readProgram } from "../../languages/program/check.js";
import type { Run } from "../../runtime/run.js";

/** What a program is checked against. It depends on the calls so far, so it is recorded. */
export async function recordCheckOptions(run: Run): Promise<Pick<CheckOptions, "facts" | "require" | "input">> {
  const now = await run.record("checkOptions", () => {
    const { calls } = run.state;
    return {
      facts: [...new Set([...calls.facts].map((fact) => fact.split("(", 1).join("")))],
      require: run.scoped.require.filter((name) => !calls.hasCalled(run.toolbox.find(name)?.name ?? "")),
    };
  });
  return { ...now, input: run.scriptInput };
}

export function validate(run: Run, text: string, checkOptions: CheckOptions): Promise<Reading> {
  return run.track(readProgram(text, run.toolbox, checkOptions));
}
