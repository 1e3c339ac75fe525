// A plan as it is written: its goal, its prose, and each step's keys as text. `steps.ts` gives the keys their meaning.
import type { Problem, Report } from "../../core/problem.js";
import { isProse, type Key, keyIn, looksLikeCode, slipIn } from "./keys.js";
import { type Item, outline } from "./outline.js";
import { findSections } from "./sections.js";
import { readTodos, type Todo } from "./todos.js";
import { findUnlisted } from "./unlisted.js";

export type WrittenStep = {
  line: number;
  title: string;
  ticked: boolean;
  /** The prose and sub-headings between the step above and this one. */
  above: string;
  /** Its notes, as Markdown. */
  notes: string;
  keys: Partial<Record<Key, string>>;
  lines: Partial<Record<Key, number>>;
  steps: WrittenStep[];
};

export type WrittenPlan = {
  /** What stands above the heading. */
  preface: string;
  /** The heading, or "" if there is none. */
  goal: string;
  steps: WrittenStep[];
  /** What stands below the last step. */
  closing: string;
  problems: Problem[];
  /** What is not read as its author may have meant it. */
  warnings: Report["warnings"];
};

export const MAX_CHARACTERS = 10_000_000;
export const MAX_STEPS = 20_000;

const CHECKBOX = /^(?:[[［【]\s{0,3}([xX✓✔√]?|[-~/>?!*.])\s{0,3}[\]］】](?![(:[])|[☐⬜]\uFE0F?|([☑☒])\uFE0F?)\s*/;
const TICK = /[xX✓✔√☑☒]/;
/** A plan without this mark is of version 1, so only a later format has to carry it. */
const VERSION = /^\s*<!--\s*surefoot plan (\d+)\s*-->/i;
const LISTS: readonly Key[] = ["after", "requires", "tools"];

export function readPlan(text: string): WrittenPlan {
  if (text.length > MAX_CHARACTERS) return refused(`A plan has at most ${MAX_CHARACTERS} characters. Split it.`);
  const nul = text.indexOf("\0");
  if (nul >= 0) return refused("This holds a NUL. Save the plan as UTF-8 text.", text.slice(0, nul).split("\n").length);
  const version = Number(VERSION.exec(text)?.[1] ?? 1);
  if (version > 1) return refused(`This plan is of version ${version}, and this Surefoot reads version 1. Upgrade it.`);
  const warnings: Report["warnings"] = [];
  const whole = outline(text);
  const front = readTodos(text);
  // Beside todos, the body's plain lists are details of them. A body with steps of its own is the plan.
  const usesTodos = front !== undefined && front.todos.length > 0 && !whole.items.some(isStep);
  const asides = usesTodos ? whole.items : findAsides(whole.items, warnings);
  const { items, closing, problems } =
    asides.length > 0 ? outline(text, new Set(asides.map(({ line }) => line))) : whole;
  problems.push(...(front?.problems ?? []));
  if (front?.todos.length && !usesTodos) {
    warnings.push({
      line: front.line,
      message: "The todos in the front matter do not run, as the plan lists its own steps.",
    });
  }
  for (const warning of findUnlisted(text, whole.items, front?.line)) warnings.push(warning);
  const reader = new StepReader({ problems, warnings });
  const { preface, goal, rest } = splitAtHeading(items[0]?.above ?? closing);
  const listed = usesTodos
    ? todoItems(front.todos, warnings)
    : items.map((item, n) => (n === 0 ? { ...item, above: rest } : item));
  const steps = listed.flatMap((item) => reader.top(item));
  if (reader.count > MAX_STEPS) return refused(`A plan has at most ${MAX_STEPS} steps. Repeat a step with "for".`);
  if (steps.length === 0 && problems.length === 0) {
    const hint = text.includes("```") ? " A list inside a code block does not count." : "";
    problems.push({ code: "syntax", line: 1, message: `The plan has no steps. Write each as "- [ ] Do this".${hint}` });
  }
  const named = usesTodos && front.name && !goal ? front.name : goal;
  return { preface, goal: named, steps, closing: joined(items.length > 0 ? closing : rest), problems, warnings };
}

/** The top-level items that are no steps. An item with keys is always one, since only a step has a use for them. */
function findAsides(items: Item[], warnings: Report["warnings"]): Item[] {
  const hasKeys = (item: Item): boolean => keyIn(item.text) !== undefined || item.items.some(hasKeys);
  const below = items.map((item, n) => (n === 0 ? { ...item, above: splitAtHeading(item.above).rest } : item));
  const sections = findSections(below);
  const isNote = (item: Item) =>
    !isStep(item) && (sections.has(item) || /^[*_]*(note|备注)[*_]*[:：]/i.test(item.text));
  const hasWork = below.some((item) => !isNote(item));
  const told = new Set<unknown>();
  return below.filter((item) => {
    const section = sections.get(item);
    const isExcluded = section?.kind === "excluded";
    const isAside = !hasKeys(item) && (isExcluded || (hasWork && isNote(item)));
    if (isAside && section && !told.has(section)) {
      told.add(section);
      warnings.push({
        line: item.line,
        message: `The list under "${section.title}" is read as prose, and does not run.`,
      });
    } else if (isExcluded && !isAside) {
      warnings.push({
        line: item.line,
        message: `This step stands under "${section.title}", but it has keys, so it runs.`,
      });
    }
    return isAside;
  });
}

function todoItems(todos: Todo[], warnings: Report["warnings"]): Item[] {
  return todos.flatMap(({ line, title, status }) => {
    const text = `[${/^(completed|done)$/.test(status) ? "x" : " "}] ${title}`;
    if (!/^cancell?ed$/.test(status)) return { line, indent: 0, text, above: [], body: [], items: [] };
    warnings.push({ line, message: "This item of the todos is cancelled, so it does not run." });
    return [];
  });
}

function refused(message: string, line = 1): WrittenPlan {
  return { preface: "", goal: "", steps: [], closing: "", problems: [{ code: "syntax", line, message }], warnings: [] };
}

const joined = (lines: string[]) => lines.join("\n").replace(/^\n+/, "").trimEnd();

/** The goal is the first of the largest headings above the first step. */
function splitAtHeading(lines: string[]): { preface: string; goal: string; rest: string[] } {
  let best = { level: 7, goal: "", from: 0, to: 0 };
  const start = lines.findIndex((line) => line.trim() !== "");
  let closes: RegExp | undefined;
  for (const [n, raw] of lines.entries()) {
    const line = raw.trim();
    const hidden = closes !== undefined;
    if (closes?.test(line)) closes = undefined;
    else if (/^(```|~~~)/.test(line)) closes ??= /^(```|~~~)/;
    else if (line.startsWith("<!--") && !line.includes("-->")) closes ??= /-->/;
    else if (n === start && line === "---") closes = /^---$/;
    if (hidden || closes || line === "") continue;
    const marks = /^[#＃]{1,6}(?![#!])/.exec(line)?.[0];
    const underline = marks ? undefined : /^(?:(=)=+|--+)$/.exec(lines[n + 1]?.trim() ?? "");
    const level = marks?.length ?? (underline ? (underline[1] ? 1 : 2) : 7);
    const goal = line.slice(marks?.length).replace(/ #{1,6}$/, "");
    if (level < best.level) best = { level, goal: goal.trim(), from: n, to: n + (underline ? 2 : 1) };
  }
  return { preface: joined(lines.slice(0, best.from)), goal: best.goal, rest: lines.slice(best.to) };
}

class StepReader {
  count = 0;
  readonly #report: Report;

  constructor(report: Report) {
    this.#report = report;
  }

  top(item: Item): WrittenStep[] {
    const key = isProse(item.text) ? undefined : keyIn(item.text)?.key;
    const strays = key && !item.items.some((sub) => keyIn(sub.text));
    if (strays)
      this.#problem(item, `"${key}" belongs to no step. Indent it under its step, or begin a step with "[ ]".`);
    return strays || (item.text.replace(CHECKBOX, "") === "" && item.items.length === 0) ? [] : [this.#step(item)];
  }

  #step(item: Item): WrittenStep {
    this.count++;
    const box = CHECKBOX.exec(item.text);
    const title = item.text.slice(box?.[0].length).replaceAll("\n", " ");
    const step: WrittenStep = {
      line: item.line,
      title,
      ticked: TICK.test(box?.[1] ?? box?.[2] ?? ""),
      above: joined(item.above),
      notes: "",
      keys: {},
      lines: {},
      steps: [],
    };
    const mark = title.startsWith("~~") ? "struck through" : !step.ticked && box?.[1]?.trim() && `marked [${box[1]}]`;
    const message = `This step is ${mark}, and runs like any other. To leave it out, delete it or put it in <!-- -->.`;
    if (mark) this.#report.warnings.push({ line: item.line, message });
    const misplaced = keyIn(title);
    if (misplaced && looksLikeCode(misplaced.value)) {
      this.#problem(item, `"${misplaced.key}" stands where a step's title should. Make it a sub-item with no "[ ]".`);
    }
    const notes: string[] = [];
    for (const sub of item.items) this.#sub(sub, step, notes);
    step.notes = joined([...notes, ...paragraphs(item.body)]);
    return step;
  }

  #sub(item: Item, step: WrittenStep, notes: string[]): void {
    const found = keyIn(item.text);
    if (found) {
      const listed = found.value === "" && LISTS.includes(found.key);
      const fenced = found.value === "" && /^\n?(?:```|~~~)[^\n]*\n(.*)\n(?:`+|~+)$/s.exec(item.body.join("\n"))?.[1];
      this.#key(item, step, found.key, listed ? item.items.map(({ text }) => text).join(", ") : fenced || found.value);
      if (!fenced) for (const line of paragraphs(item.body)) notes.push(line);
      // A key has no parts, so whatever is indented under it belongs to its step.
      if (!listed) for (const sub of item.items) this.#sub(sub, step, notes);
    } else if (isStep(item)) {
      step.steps.push(this.#step(item));
    } else {
      this.#note(item, "", notes);
    }
  }

  #key(item: Item, step: WrittenStep, key: Key, written: string): void {
    const value = LISTS.includes(key) ? written.replaceAll("`", "").trim() : unquoted(written, key);
    if (key in step.keys) {
      this.#problem(item, `This step already has "${key}", on line ${step.lines[key]}. Keep one, or add a step.`);
    } else if (value === undefined) {
      this.#problem(item, `The backticks must hold the whole value of "${key}". Put a remark in a note of its own.`);
    } else {
      step.keys[key] = value;
      step.lines[key] = item.line;
    }
  }

  #note(item: Item, margin: string, notes: string[]): void {
    const slip = slipIn(item.text);
    if (slip) this.#problem(item, slip);
    notes.push(`${margin}- ${item.text.replaceAll("\n", " ")}`);
    for (const line of paragraphs(item.body)) notes.push(line && `${margin}  ${line}`);
    for (const sub of item.items) this.#note(sub, `${margin}  `, notes);
  }

  #problem({ line }: Item, message: string): void {
    this.#report.problems.push({ code: "syntax", line, message });
  }
}

function isStep(item: Item): boolean {
  return CHECKBOX.test(item.text) || item.items.some((sub) => keyIn(sub.text) || isStep(sub));
}

/** An item's body, set off so that it does not run on from the line above it. */
function paragraphs(body: string[]): string[] {
  return body.length === 0 || body[0] === "" ? [...body] : ["", ...body];
}

function unquoted(value: string, key: Key): string | undefined {
  const ticks = /^`+/.exec(value)?.[0];
  if (!ticks) return value;
  const inside = value.slice(ticks.length, -ticks.length);
  const whole = value.length > 2 * ticks.length && value.endsWith(ticks);
  if (key === "ask") return whole && !inside.includes(ticks) ? inside.trim() : value;
  return whole ? inside.trim() : undefined;
}
