import type { JsonObject } from "../../core/json.js";
import { showCall } from "../../core/show.js";
import { KEYS, type Key } from "./keys.js";

export type StepDraft = {
  title: string;
  ticked?: boolean;
  above?: string;
  notes?: string;
  keys?: Partial<Record<Key, string>>;
  steps?: StepDraft[];
};

/** What `readPlan` gives, or as little as a goal and some titles. */
export type PlanDraft = { preface?: string; goal: string; steps: StepDraft[]; closing?: string };

const PLAIN: readonly Key[] = ["id", "after", "ask", "tools", "retry", "optional"];

/** The Markdown of a plan, with its prose, notes and links. */
export function writePlan({ preface, goal, steps, closing }: PlanDraft): string {
  const list = steps.map((step, n) => {
    const above = step.above ? `${n > 0 ? "\n" : ""}${step.above}\n\n` : "";
    return above + linesOf(step).join("\n");
  });
  return `${[preface, goal && `# ${oneLine(goal)}`, list.join("\n"), closing].filter(Boolean).join("\n\n")}\n`;
}

/** The value of a `call`, `else` or `undo` key. */
export function writeCall(tool: string, args: JsonObject): string {
  return showCall({ tool, args }, Number.POSITIVE_INFINITY);
}

function linesOf({ title, ticked, notes, keys = {}, steps = [] }: StepDraft): string[] {
  const inside = [
    ...KEYS.flatMap((key) => (keys[key] === undefined ? [] : keyLines(key, keys[key]))),
    ...(notes ? `${notes.startsWith("- ") ? "" : "\n"}${notes}`.split("\n") : []),
    ...steps.flatMap(linesOf),
  ];
  return [`- [${ticked ? "x" : " "}] ${oneLine(title)}`, ...inside.map((line) => line && `  ${line}`)];
}

function keyLines(key: Key, value: string): string[] {
  if (PLAIN.includes(key)) return [`- ${key}: ${oneLine(value)}`];
  const longest = (value.match(/`+/g) ?? []).reduce((most, ticks) => Math.max(most, ticks.length), 0);
  if (/[\r\n]/.test(value)) {
    const fence = "`".repeat(Math.max(3, longest + 1));
    return [`- ${key}:`, ...[fence, ...value.split(/\r\n?|\n/), fence].map((line) => `  ${line}`)];
  }
  const [ticks, gap] = ["`".repeat(longest + 1), longest > 0 ? " " : ""];
  return [`- ${key}: ${ticks}${gap}${value}${gap}${ticks}`];
}

/** Text that cannot start a step or a key of its own. */
const oneLine = (text: string) => text.replace(/[\r\n]+/g, " ").trim();
