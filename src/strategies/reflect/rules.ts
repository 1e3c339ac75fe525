// Rules: their one spelling, whether a failed trial bears one out, and what the gate says for it.
import { canonical, isObject, type JsonObject } from "../../core/json.js";
import type { LessonRule } from "../../core/lessons.js";
import { showCall } from "../../core/show.js";
import type { Toolbox } from "../../core/toolbox.js";
import type { Run } from "../../runtime/run.js";
import { type Call, succeeded, within } from "../../runtime/writes/ledger.js";

const LONGEST_RULE = 500;

export function showRule(rule: LessonRule): string {
  return rule.kind === "never" ? `never ${showCall(rule, LONGEST_RULE)}` : `${rule.tool} only after ${rule.first}`;
}

/** The rule that a text spells, in the tools' own names. */
export async function readRule(text: string, toolbox: Toolbox): Promise<LessonRule | undefined> {
  if (text.length > LONGEST_RULE) return undefined;
  const named = (name = "") => toolbox.find(name)?.name ?? name;
  const [, tool, first] = /^(\S+) only after (\S+)$/i.exec(text) ?? [];
  if (tool) return { kind: "after", tool: named(tool), first: named(first) };
  const [, banned, written] = /^never ([^\s(]+)\s*\((.*)\)$/is.exec(text) ?? [];
  if (!banned) return undefined;
  const { parseExpression } = await import("../../languages/program/expression.js");
  try {
    const args = parseExpression(written?.trim() || "{}").evaluate(() => undefined);
    return isObject(args) ? { kind: "never", tool: named(banned), args } : undefined;
  } catch {
    return undefined;
  }
}

/** Why a rule cannot bind in this run beside `others`, if it cannot. */
export function misfit(rule: LessonRule, run: Run, others: readonly LessonRule[]): string | undefined {
  const names = rule.kind === "after" ? [rule.tool, rule.first] : [rule.tool];
  const stray = names.find((name) => !run.tools.some((tool) => tool.name === name));
  if (stray !== undefined) return `there is no tool "${stray}" here`;
  const rules = [...others, rule];
  if (run.scoped.require.some((name) => isBarred(run.toolbox.find(name)?.name ?? name, rules, []))) {
    return "it would bar a tool that the run requires";
  }
  return rule.kind === "after" && isBarred(rule.tool, rules, [])
    ? `${rule.tool} could then never be called`
    : undefined;
}

/** Whether the rules leave no way to call a tool: it is banned outright, or waits for one that is, or for itself. */
function isBarred(tool: string, rules: readonly LessonRule[], waiting: readonly string[]): boolean {
  if (waiting.includes(tool)) return true;
  return rules.some(
    (rule) =>
      rule.tool === tool &&
      (rule.kind === "never" ? Object.keys(rule.args).length === 0 : isBarred(rule.first, rules, [...waiting, tool])),
  );
}

/** Whether the rule would have stopped one of a trial's calls. If not, it is no lesson of that trial. */
export function wouldHaveStopped(rule: LessonRule, calls: readonly Call[]): boolean {
  if (rule.kind === "never") return calls.some(({ tool, args }) => tool === rule.tool && hasAll(args, rule.args));
  const earliest = calls.find(({ tool, status }) => tool === rule.tool || (tool === rule.first && status === "ok"));
  return earliest?.tool === rule.tool;
}

/** The rules that a trial bears out, for a model that is held to a grammar. */
export function possibleRules(calls: readonly Call[], run: Run): string[] {
  const latest = calls.slice(-8);
  const firsts = run.tools.slice(0, 16);
  // With no arguments "never" bans the whole tool, and a small model picks that even for the one tool that it needs.
  const withArguments = latest.filter(({ args }) => Object.keys(args).length > 0);
  const rules = [
    ...withArguments.map(({ tool, args }): LessonRule => ({ kind: "never", tool, args })),
    ...latest.flatMap(({ tool }) => firsts.map(({ name }): LessonRule => ({ kind: "after", tool, first: name }))),
  ];
  const fitting = rules.filter((rule) => wouldHaveStopped(rule, calls) && !misfit(rule, run, []));
  return [...new Set(fitting.map(showRule))].filter((text) => text.length < LONGEST_RULE);
}

/** The gate's refusal of a call in the trial `trial`. It names the rule, and has none of the lesson's words. */
export function refusalBy(id: string, rule: LessonRule, trial: Run, tool: string, args: JsonObject) {
  if (tool !== rule.tool) return undefined;
  const named = `The rule "${showRule(rule)}" of lesson ${id} forbids this call.`;
  if (rule.kind === "never")
    return hasAll(args, rule.args) ? `${named} Use other arguments or another tool.` : undefined;
  const counts = (call: Call) => succeeded(call) && (call.write || within(call.key, trial.key));
  const isMet = trial.state.calls.to(rule.first).some((call) => !call.aside && counts(call));
  return isMet ? undefined : `${named} Call ${rule.first} first.`;
}

function hasAll(args: JsonObject, wanted: JsonObject): boolean {
  return Object.entries(wanted).every(
    ([name, value]) => Object.hasOwn(args, name) && canonical(args[name] ?? null) === canonical(value),
  );
}
