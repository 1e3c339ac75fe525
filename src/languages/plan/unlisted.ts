// Tasks that stand outside a plan's list. They do not run, and their author must be told.
import type { Report } from "../../core/problem.js";
import type { Item } from "./outline.js";

const FRONT_TASKS = /^(?:\[\[)?(todos?|tasks|steps)(?:\]\]|\s*[:=]\s*(?:\[\s*[^\s\]].*|\[)?$)/i;
const STEP_HEADING = /^#{1,6}\s*[*_]*(?:step|task)\s*\d/i;
const STEP_TABLE = /^\|\s*(?:#\s*\|\s*)?[*_]*(?:steps?|tasks?|todos?)[*_]*\s*\|/i;

/** `items` are the top-level items. `todosLine` is where the front matter's todos were read, if they were. */
export function findUnlisted(text: string, items: readonly Item[], todosLine?: number): Report["warnings"] {
  const lines = text.split(/\r\n?|\n/).map((line) => line.trimEnd().replace(/^\uFEFF/, ""));
  const warnings: Report["warnings"] = [];
  const warn = (line: number, what: string) =>
    warnings.push({ line, message: `${what} Write each step as "- [ ] Do this".` });
  const start = lines.findIndex((line) => line !== "");
  const end = /^(---|\+\+\+)$/.test(lines[start] ?? "") ? lines.indexOf(lines[start] as string, start + 1) : -1;
  const starts = new Set(items.map(({ line }) => line));
  let inCode = false;
  /** A step's heading under which no item has come yet. */
  let bare: { line: number; level: number } | undefined;
  const close = () => {
    if (bare) warn(bare.line, "This heading has no list under it, so it does not run.");
    bare = undefined;
  };
  for (const [n, line] of lines.entries()) {
    const key = n < end && n + 1 !== todosLine && FRONT_TASKS.exec(line)?.[1];
    if (key) warn(n + 1, `The ${key} in the front matter do not run.`);
    if (/^(```|~~~)/.test(line)) inCode = !inCode;
    // Beside todos, the body only describes them.
    if (inCode || n < end || todosLine) continue;
    if (starts.has(n + 1)) bare = undefined;
    const level = /^#*/.exec(line)?.[0].length ?? 0;
    if (level > 0 && level <= (bare?.level ?? 0)) close();
    if (STEP_HEADING.test(line)) bare ??= { line: n + 1, level };
    if (STEP_TABLE.test(line)) warn(n + 1, "The rows of a table do not run.");
  }
  close();
  return warnings;
}
