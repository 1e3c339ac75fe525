// How the checks of programs, plans and flowcharts list what they found.
import { type Problem, showProblems } from "../core/problem.js";

/** A page or a receipt needs the first problems, not thousands. */
const MOST_SHOWN = 20;

/** Each finding once: a loop's rounds, or the edges that one line draws, would say the same thing again. */
export function inLineOrder<Finding extends { line: number; message: string }>(findings: Finding[]): Finding[] {
  const distinct = new Map(findings.map((finding) => [`${finding.line} ${finding.message}`, finding]));
  return [...distinct.values()].sort((a, b) => a.line - b.line);
}

/** The first problems, each with its line of `text`. */
export function worded(problems: Problem[], text: string): string {
  const more = problems.length > MOST_SHOWN ? `\n… and ${problems.length - MOST_SHOWN} more.` : "";
  return showProblems(problems.slice(0, MOST_SHOWN), text) + more;
}
