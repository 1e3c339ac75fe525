// What stands between a program's text and its first call: the check, and a person's review.
import { type CheckOptions, type Program, type Reading, readProgram } from "../../languages/program/check.js";
import { worded } from "../../languages/program/problems.js";
import type { Run } from "../../runtime/run.js";

/** What a program is checked against. It depends on the calls so far, so it is recorded. */
export async function recordCheckOptions(run: Run): Promise<Pick<CheckOptions, "facts" | "require" | "input">> {
  const now = await run.record("checkOptions", () => {
    const { facts, all } = run.state.calls;
    const called = new Set(
      all.flatMap((call) => (call.status === "ok" && !call.aside && !call.undone ? [call.tool] : [])),
    );
    return {
      facts: [...new Set([...facts].map((fact) => fact.split("(", 1).join("")))],
      require: run.scoped.require.filter((name) => !called.has(run.toolbox.find(name)?.name ?? "")),
    };
  });
  return { ...now, input: run.input };
}

export function validate(run: Run, text: string, checkOptions: CheckOptions): Promise<Reading> {
  return run.track(readProgram(text, run.toolbox, checkOptions));
}

/** Waits until a person approves a sound program, which they may have edited, or turns it down. */
export async function review(
  run: Run,
  program: Program,
  checkOptions: CheckOptions,
): Promise<Program | { denied: string | undefined }> {
  const writes = [...program.tools.values()].filter((tool) => tool.writes).map(({ name }) => name);
  let why =
    writes.length > 0 ? `This program writes with ${writes.join(", ")}.` : "This program waits for your review.";
  for (let n = 1, { text } = program; ; n++) {
    const decision = await run.wait(`review-${n}`, { kind: "review", why, text });
    if (decision.verdict !== "approved") return { denied: decision.text };
    text = decision.text ?? text;
    if (text === program.text) return program;
    const edited = await validate(run, text, checkOptions);
    if (edited.program) return edited.program;
    why = `The edited program has problems:\n${worded(edited.problems, text)}`;
  }
}
