// How the checks of programs, plans and flowcharts list what they found.
import { type Problem, showProblems } from "../../core/problem.js";
import { clip } from "../../core/show.js";

/** A prompt or a receipt needs the first problems, not thousands. */
const MAX_SHOWN = 20;

/** Each finding once: a loop's rounds, or the edges that one line draws, would say the same thing again. */
export function inLineOrder<Finding extends { line: number; message: string }>(findings: Finding[]): Finding[] {
  const distinct = new Map(findings.map((finding) => [`${finding.line} ${finding.message}`, finding]));
  return [...distinct.values()].sort((a, b) => a.line - b.line);
}

/** The first problems, each with its line of `text`. */
export function worded(problems: Problem[], text: string): string {
  const more = problems.length > MAX_SHOWN ? `\n… and ${problems.length - MAX_SHOWN} more.` : "";
  return showProblems(problems.slice(0, MAX_SHOWN), text) + more;
}

export function tooManyDigits(written: string): string {
  const shown = clip(written, 60);
  return `${shown} has too many digits to be held exactly, so it would be rounded. Write it as text: "${shown}".`;
}
