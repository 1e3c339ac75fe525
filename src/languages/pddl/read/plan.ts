// Finds the steps in a plan as planners and models print it.
import type { Problem } from "../model.js";

/** A step's words, the action's name first. `broken` marks text that starts like a step and is none. */
export type WrittenStep = { line: number; words: string[]; broken?: string };

type Line = { number: number; text: string; listed: boolean };

/** Bullets, numbering, time stamps and emphasis: "- ", "3. ", "**Step 3:**", "0.001:". */
const LABEL =
  /^(?:[\s*+-]*\[[ x]\])?[\s>*_`"'[+•|-]*(?:(?:step|action)\s*)?(?:\d+(?:\.\d+)?(?=[\s:.)*|(])[:.)]?)?[\s:*_`"'|–—-]*/;
const STEP = /[\s,`"'*]*\(([^()]*)\)/y;

export function readPlan(text: string, problem: Problem): WrittenStep[] {
  const lower = text.toLowerCase();
  const thought = lower.lastIndexOf("</think>");
  const answer = thought < 0 ? lower : lower.slice(0, thought).replace(/[^\r\n]+/g, "") + lower.slice(thought + 8);
  const { all, fenced } = linesOf(answer);
  const isAction = (step: WrittenStep) => problem.domain.actions.has(step.words[0] ?? "");
  const blocks = fenced.map((lines) => stepsIn(lines, problem)).filter((steps) => steps.some(isAction));
  // A model that reasons first ends on its whole plan, in a block. One that explains as it goes has a block a step.
  if (blocks.some((steps) => steps.length > 1)) return blocks[blocks.length - 1]!;
  const steps = stepsIn(all, problem);
  const prose = all[0];
  return steps.length > 0 || !prose ? steps : [{ line: prose.number, words: [], broken: prose.text }];
}

/** The lines that say anything, and those of each fenced block. */
function linesOf(text: string): { all: Line[]; fenced: Line[][] } {
  const all: Line[] = [];
  const fenced: Line[][] = [];
  let block: Line[] | undefined;
  for (const [at, raw] of text.split(/\r\n?|\n/).entries()) {
    if (/^\s*(```|~~~)[^(]*$/.test(raw)) {
      block = block ? undefined : [];
      if (block) fenced.push(block);
      continue;
    }
    const code = raw.split(";", 1)[0]!;
    const label = LABEL.exec(code)![0];
    const line = { number: at + 1, text: code.slice(label.length).trim(), listed: /\d/.test(label) };
    if (!/[\p{L}\p{N}(]/u.test(line.text)) continue;
    all.push(line);
    block?.push(line);
  }
  return { all, fenced };
}

function stepsIn(lines: Line[], problem: Problem): WrittenStep[] {
  const { actions } = problem.domain;
  const isSure = ({ words }: WrittenStep) =>
    words.length > 0 && words.every((word, n) => (n === 0 ? actions : problem.objects).has(word));
  const found = lines.map((line) => bracketedSteps(line, problem));
  const first = found.findIndex((steps) => steps.length > 0);
  if (first >= 0) {
    // Among bracketed steps, a line of nothing but an action and objects has only lost its brackets.
    const last = found.findLastIndex((steps) => steps.length > 0);
    return lines.slice(first, last + 1).flatMap((line, at) => {
      if (found[first + at]!.length > 0) return found[first + at]!;
      const step = bareStep(line);
      return isSure(step) ? step : [];
    });
  }
  // With no brackets, the plan runs from the first sure step to the last, and on through any that look like steps.
  const bare = lines.map(bareStep);
  const sure = bare.map(isSure);
  const named = bare.map(({ words }) => actions.has(words[0] ?? ""));
  const likely = bare.map(
    ({ words }, at) => lines[at]!.listed || actions.get(words[0] ?? "")?.parameters.length === words.length - 1,
  );
  const marks = sure.includes(true) ? sure : named;
  const [start, end] = [marks.indexOf(true), marks.lastIndexOf(true)];
  return start < 0 ? [] : bare.filter((_, at) => likely[at] || (at >= start && at <= end));
}

/** The steps that open a line, or that follow a lead-in such as "Lift it: ". Whatever trails them is comment. */
function bracketedSteps({ number, text }: Line, { domain }: Problem): WrittenStep[] {
  const start = text.indexOf("(");
  if (start < 0) return [];
  const [name = ""] = wordsOf(text.slice(start + 1).split(/[()]/, 1)[0]!);
  const isLedIn = /[:→–—-][\s*`]*$/.test(text.slice(Math.max(0, start - 8), start)) && domain.actions.has(name);
  const isRemark = /\w:$/.test(name);
  if (start === 0 ? isRemark : !isLedIn) return [];
  const steps: WrittenStep[] = [];
  let end = start;
  STEP.lastIndex = start;
  for (let match = STEP.exec(text); match; match = STEP.exec(text)) {
    const words = wordsOf(match[1]!);
    const isCost = steps.length > 0 && /^(cost|[\d.]+$)/.test(words[0] ?? "") && !domain.actions.has(words[0]!);
    if (!isCost) steps.push({ line: number, words, ...(words.length === 0 && { broken: "()" }) });
    end = STEP.lastIndex;
  }
  const rest = text.slice(end).trim();
  return rest.startsWith("(") ? [...steps, { line: number, words: [], broken: rest }] : steps;
}

/** `stack a b`, `stack(a, b)`, or `stack a b (1)` with its cost. */
function bareStep({ number, text }: Line): WrittenStep {
  const words = wordsOf(text.replace(/\s[([][\d.]+[)\]]$/, "").replace(/[()`*\\]|\.$/g, " "));
  return { line: number, words };
}

function wordsOf(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}
