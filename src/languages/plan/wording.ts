// What a step's author meant, and its keys do not say: a condition in plain words, or a placeholder in a text.
import { full } from "acorn-walk";
import type { Report } from "../../core/problem.js";
import { clip } from "../../core/show.js";
import { slipIn } from "./keys.js";
import { expressionsOf } from "./names.js";
import { everyStep, type Plan, type Step } from "./steps.js";

const RESTRICTS =
  /\b(?:only (?:if|when|where|once|after|in case)|unless|except (?:if|when)|provided|as long as|(?:skip|omit|ignore|do not|don't|never|not)\b.{0,40}\b(?:if|when))\b|仅当|仅在|只有|只在|除非/i;
const SUPPOSES = /\b(?:if|when|whenever|in case)\b|如果|若/i;
const COMPARES = /[<>≤≥≠]|==|!=|\b(?:more|less|fewer|greater) than\b|\b(?:above|below|under|over|exceeds) \d/i;
/** Such as `jars < 5`, which is a condition in any language if a step has the id `jars`. */
const COMPARED_NAME = /([\p{ID_Start}_]\p{ID_Continue}*)[\w.[\]]*\s*(?:[<>≤≥≠]|[=!]=)/gu;
const BARE_CONDITION = /^(?:only (?:if|when)|unless|skip if)\b[^,，]*$/i;
const PATH = /^([\p{ID_Start}_]\p{ID_Continue}*)(?:\.\w+|\[\d+\])*$/u;
const MARKED_NOTE = /^(?:- )?[*_]*note[*_]*[:：]/i;

export function checkWording(plan: Plan, report: Report): void {
  const steps = [...everyStep(plan.steps)];
  const names = new Set(["input", ...steps.flatMap((step) => [step.id ?? [], step.for?.names ?? []].flat())]);
  const lines = plan.text.split(/\r\n?|\n/);
  for (const step of steps) {
    // A model reads an open step's words. Nothing reads those of a call.
    if ([...everyStep([step])].some(({ call }) => call)) checkConditions(step, names, lines, report);
    checkPlaceholders(step, names, report);
    const [path, name = ""] = PATH.exec(step.keys.ask ?? "") ?? [];
    if (names.has(name)) {
      const message = `${path} is not filled in, and would be asked as it stands. Write \${${path}}.`;
      report.warnings.push({ line: step.lines.ask ?? step.line, message });
    }
  }
  for (const [n, { kind, title, line }] of plan.steps.entries()) {
    if (kind !== "open" || !plan.steps[n - 1]?.call || !BARE_CONDITION.test(title)) continue;
    const message = 'This condition stands as a step of its own. Indent it under its step, as "when: `…`".';
    report.problems.push({ code: "syntax", line, message });
  }
}

function checkConditions(
  step: Step,
  names: ReadonlySet<string>,
  lines: string[],
  { problems, warnings }: Report,
): void {
  const hasCondition = (one: Step | undefined): boolean => !!one && ("when" in one.keys || hasCondition(one.parent));
  // A title usually puts the step's own "when", or that of a step around or in it, into words.
  const isExplained = hasCondition(step) || [...everyStep(step.steps)].some(({ when }) => when);
  const notes = step.notes.split("\n").map((note) => note.trim());
  let from = step.line - 1;
  for (const [n, text] of [step.title, ...notes].entries()) {
    const words = text.replace(/^- /, "").slice(0, 1000);
    if (MARKED_NOTE.test(text) || (n === 0 ? isExplained || step.for : slipIn(words))) continue;
    const [restricts, supposes, compares] = [RESTRICTS, SUPPOSES, COMPARES].map((form) => form.test(words));
    const testsStep = [...words.matchAll(COMPARED_NAME)].some(([, name = ""]) => names.has(name));
    if (!restricts && !supposes && (!testsStep || step.expect)) continue;
    const offset = n === 0 ? 0 : lines.slice(from, from + 200).findIndex((line) => line.includes(words.slice(0, 20)));
    from += Math.max(offset, 0);
    const isSure =
      !("when" in step.keys) &&
      (n === 0 ? (restricts && compares) || (supposes && testsStep) : restricts || (supposes && compares));
    const fix = `Write a condition as "when: \`…\`"${n === 0 ? "" : ', or begin a note with "Note:"'}.`;
    const message = `"${clip(words, 80)}" sounds like a condition, but plain words do not stop a call. ${fix}`;
    if (isSure) problems.push({ code: "syntax", line: from + 1, message });
    else if (restricts || !isExplained) warnings.push({ line: from + 1, message });
  }
}

/** A backslash before it marks a placeholder as plain text. */
const PLACEHOLDER =
  /(?<![\\{$])(\$?\{\{|\$\{|\{|<|\$)\s?(?:steps\.)?(([\p{ID_Start}_][\p{ID_Continue}]*)[\w.[\]]*)\s?(\}\}|\}|>)?/gu;
const CLOSES: Record<string, string | undefined> = { "{{": "}}", "${{": "}}", "${": "}", "{": "}", "<": ">" };

function checkPlaceholders(step: Step, names: ReadonlySet<string>, { problems, warnings }: Report): void {
  for (const [key, { node }] of expressionsOf(step)) {
    const line = step.lines[key] ?? step.line;
    full(node, (part) => {
      const text =
        part.type === "TemplateElement" ? part.value.raw : part.type === "Literal" && !part.regex ? part.raw : "";
      for (const [written, opens = "", path, name = "", closes] of text?.matchAll(PLACEHOLDER) ?? []) {
        if (!names.has(name) || path === "input" || closes !== CLOSES[opens]) continue;
        const form = key === "ask" ? `\${${path}}` : `${path} with no quotes, or \`…\${${path}}…\` in backticks`;
        const plain = key === "ask" ? "" : " If it is plain text, put a backslash before it.";
        const message = `${written.trim()} is not filled in, and would be sent as it stands. Write ${form}.${plain}`;
        if (opens.length > 1) problems.push({ code: "syntax", line, message });
        else warnings.push({ line, message });
      }
    });
  }
}
