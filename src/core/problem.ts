export type ProblemCode =
  | "syntax"
  | "unknown-tool"
  | "bad-arguments"
  | "unknown-name"
  | "unknown-field"
  | "cycle"
  | "unmet-precondition"
  | "conflict"
  | "unmet-goal";

/** Something that keeps a plan, program or flowchart from running. `line` counts from 1. */
export type Problem = { code: ProblemCode; line: number; message: string };

/** What a check found. `warnings` stop nothing: a ticked step, or a step that could not be judged. */
export type Report = { problems: Problem[]; warnings: { line: number; message: string; code?: ProblemCode }[] };

/** Each problem with its source line under it, for a user or a model. */
export function showProblems(problems: readonly Problem[], source: string, file?: string): string {
  const lines = source.split(/\r\n?|\n/);
  return problems
    .map(({ code, line, message }) => {
      const place = file === undefined ? `line ${line}` : `${file}:${line}`;
      return `${place}: ${message} [${code}]\n    ${(lines[line - 1] ?? "").trim().slice(0, 200)}`;
    })
    .join("\n");
}
