import type { ReadyTool } from "../../core/toolbox.js";
import { readPlan, type WrittenStep } from "../../languages/plan/read.js";

const FENCED = /^ {0,3}(`{3,}|~{3,})[ \t]*(\w*)[ \t]*$/;
const STEP = /^\s*(?:[-*+]|\d+[.)])\s/;

/** Whether a reply is words for the user, and no plan in a wrong form. */
export function isPlainAnswer(reply: string, tools: readonly ReadyTool[]): boolean {
  if (/^\s*[#{[]|```/.test(reply) || tools.some(({ scriptName }) => reply.includes(`${scriptName}(`))) return false;
  return readPlan(reply).steps.length === 0;
}

export function planIn(reply: string): string {
  return withoutClosingList(findPlan(reply));
}

/** After its checkboxes and some prose, a model's plain bullets are remarks. As open steps they could write. */
function withoutClosingList(text: string): string {
  const lines = text.split("\n");
  const { steps } = readPlan(text);
  const isMarked = ({ line, keys, steps: nested }: WrittenStep) =>
    /\[.?\]/.test(lines[line - 1]?.slice(0, 16) ?? "") || Object.keys(keys).length + nested.length > 0;
  const last = steps.findLastIndex(isMarked);
  const first = steps[last + 1];
  const isApart = last >= 0 && first?.above && steps.slice(0, last + 1).every(isMarked);
  return isApart
    ? `${lines
        .slice(0, first.line - 1)
        .join("\n")
        .trimEnd()}\n`
    : text;
}

/** The first code block of a reply that holds a list, or else the reply from its heading on. */
function findPlan(reply: string): string {
  const lines = reply.split(/\r\n?|\n/);
  const fences = lines.flatMap((line, n) => (FENCED.test(line) ? [n] : []));
  const keyed = lines.findIndex((line) => /^\s*(?:[-*+]|\d+[.)]) (?:\[.\]|call:)/.test(line));
  for (let k = 0; k < fences.length; k += 2) {
    const from = fences[k] as number;
    if (keyed >= 0 && keyed < from) break;
    // A plan's own code blocks may stand inside the one around it. Only their opening lines name a language.
    let [to, depth] = [k + 1, 0];
    for (; to < fences.length; to++) {
      depth += FENCED.exec(lines[fences[to] as number] ?? "")?.[2] ? 1 : -1;
      if (depth < 0) break;
    }
    const inside = lines.slice(from + 1, fences[to]);
    if (inside.some((line) => STEP.test(line)) && keyed < (fences[to] ?? lines.length))
      return `${inside.join("\n").trim()}\n`;
  }
  const heading = lines.findIndex((line) => line.startsWith("# "));
  const first = keyed >= 0 ? keyed : lines.findIndex((line) => STEP.test(line));
  return `${lines
    .slice(heading >= 0 && heading < first ? heading : 0)
    .join("\n")
    .trim()}\n`;
}
