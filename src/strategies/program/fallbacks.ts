// A program that catches a failed write may make another in its place, or may only carry on. Its text does not say
// which, so a model judges. That model sees the goal and the program, and no value that came from a result.
import type { AnyNode } from "acorn";
import { ancestor } from "acorn-walk";
import { canonical, type JsonObject } from "../../core/json.js";
import { showCall } from "../../core/show.js";
import type { ReadyTool } from "../../core/toolbox.js";
import type { Program } from "../../languages/program/check.js";
import { parseProgram } from "../../languages/program/compiler/compile.js";
import type { Run } from "../../runtime/run.js";
import { askedArguments, type Call, callSignature, succeeded, within } from "../../runtime/writes/call.js";
import { describeFallback, type EarlierWrite, isSpare } from "../../runtime/writes/reuse.js";
import { mirrors, reverses } from "../../runtime/writes/reversal.js";
import { isNewGoal } from "../review.js";

const SYSTEM = `A program worked on the user's goal. One of its writes failed, and it went on to make another.
Judge whether the later write is a fallback that the goal allows, and so does the failed write's job. It is not if it is other work that was wanted anyway, or only reports the failure.
Reply with one word: yes or no.`;

/** Each question is a model call, so a program with many failures is left to the audit. */
const MAX_FAILURES = 10;
const MAX_CANDIDATES = 3;

/** The names of each call's arguments that came from a result, by the call's key. */
export type Computed = ReadonlyMap<string, readonly string[]>;

/** `run` is the scope of a program that has ended with a result. */
export async function settleFallbacks(run: Run, text: string, computed: Computed): Promise<void> {
  const { calls } = run.state;
  const hasFailure = calls.writes.some(({ key, status }) => status !== "ok" && computed.has(key));
  if (!hasFailure) return;
  const pairs = await run.record("fallbacks", () => {
    const failed = [...calls.unsettled].filter(({ key }) => within(key, run.key));
    // A user's no is final, and a write whose fate is unknown has not failed.
    const isOpen = ({ denied, status, key }: Call) => !denied && status !== "uncertain" && computed.has(key);
    if (!run.scoped.model || failed.length > MAX_FAILURES || !failed.every(isOpen)) return [];
    return failed.map((one) => {
      const later = calls.writes.filter(
        (write) => computed.has(write.key) && succeeded(write) && write.started > one.ended,
      );
      return { failed: one.key, later: later.slice(0, MAX_CANDIDATES).map(({ key }) => key) };
    });
  });
  if (pairs.some(({ later }) => later.length === 0)) return;

  function show(key: string): string {
    const { tool, args, asked } = calls.get(key) as Call;
    const hidden = (computed.get(key) ?? []).map((name) => [name, "(from a result)"]);
    return `call ${key.split("-").at(-1)}, ${showCall({ tool, args: { ...(asked ?? args), ...Object.fromEntries(hidden) } }, 2000)}`;
  }
  const goal = [run.goal, run.scoped.task].filter(Boolean).join("\n");
  async function findReplacement(n: number, failed: string, later: string[]): Promise<string | undefined> {
    for (const [m, key] of later.entries()) {
      const question = `The write that failed: ${show(failed)}\nThe later write: ${show(key)}\nDoes it do the failed one's job?`;
      const prompt = `Goal:\n${goal}\n\nProgram:\n\`\`\`js\n${text}\n\`\`\`\n\n${question}`;
      const reply = await run.ask(`fallback-${n + 1}-${m + 1}`, { system: SYSTEM, text: prompt });
      if (reply && !reply.cutOff && /^\W*yes\W*$/i.test(reply.text)) return key;
    }
    return undefined;
  }
  for (const [n, { failed, later }] of pairs.entries()) {
    const replacement = await findReplacement(n, failed, later);
    // One failure that stands fails the audit, so further questions would be wasted.
    if (!replacement) return;
    const by = "the program's fallback, as a model judged";
    run.settle(`fallback-${n + 1}`, by, ({ key }) => key === failed, calls.get(replacement));
  }
}

/** For a write that failed in an earlier attempt: the write that its `catch` then made, which may have done its job. */
export function findFallback(run: Run, tool: ReadyTool, args: JsonObject, program: Program): EarlierWrite | undefined {
  const { calls } = run.state;
  if (!tool.writes || run.scoped.reuse.length === 0 || calls.unsettled.size === 0) return undefined;
  const caught = listCaughtTools(program);
  if (caught.size === 0) return undefined;
  const own = callSignature({ tool: tool.name, args });
  const isOwn = (call: Call) => callSignature({ tool: call.tool, args: askedArguments(call) }) === own;
  const failed = [...calls.unsettled].find((call) => isOwn(call) && !within(call.key, run.key));
  if (!failed) return undefined;
  const isCleanUp = (later: Call) =>
    calls.writes.some(
      (one) => one.ended < failed.started && succeeded(one) && (reverses(later, one) || mirrors(later, one)),
    );
  const next = calls.writes.find((write) => write.started > failed.ended && caught.has(write.tool));
  const isSpare = next && succeeded(next) && !within(next.key, run.key) && !next.standIns && !isCleanUp(next);
  return isSpare ? describeFallback(next) : undefined;
}

/**
 * For a write that is given a tool's result: the write that an earlier attempt made with a value of its own, after a
 * call to that tool had failed. `sources` has the tools that each argument came from.
 */
export function findMakeshift(
  run: Run,
  tool: ReadyTool,
  args: JsonObject,
  sources: Record<string, string[]>,
): EarlierWrite | undefined {
  const { calls } = run.state;
  if (!tool.writes || run.scoped.reuse.length === 0) return undefined;
  const isEqual = (write: Call, name: string) =>
    canonical(askedArguments(write)[name] ?? null) === canonical(args[name] ?? null);
  for (const source of new Set(Object.values(sources).flat())) {
    const failed = calls.to(source).find(({ key, status }) => status !== "ok" && !within(key, run.key));
    if (!failed) continue;
    const others = Object.keys(args).filter((name) => !sources[name]?.includes(source));
    const near = calls.to(tool.name).filter((one) => others.every((name) => isEqual(one, name)) && isSpare(run, one));
    if (near.some((one) => Object.keys(args).every((name) => isEqual(one, name)))) return undefined;
    const write = near.find(({ started }) => started > failed.ended);
    if (write) return { write, doubt: `${showCall(write)} ran before, after ${showCall(failed)} had failed.` };
  }
  return undefined;
}

/** The equal write of the last turn, if that turn fell short. A writer sees no writes, so "try again" gets the same program. */
export function findLeftover(run: Run, tool: ReadyTool, args: JsonObject): EarlierWrite | undefined {
  const { calls, rounds, round } = run.state;
  if (!tool.writes || tool.definition.idempotent || !isNewGoal(run) || !rounds[round - 1]?.fellShort) return undefined;
  const equal = calls.alike({ key: run.key, tool: tool.name, args }).filter(succeeded);
  if (equal.some((one) => isSpare(run, one))) return undefined;
  const isLeft = (one: Call) => [one, ...(one.standIns ?? [])].some((place) => place.round === round - 1);
  const write = equal.find((one) => isLeft(one) && !one.standIns?.some(({ key }) => within(key, run.key)));
  return write && { write, doubt: "An equal write ran before, in the last turn, which was not finished." };
}

const caughtTools = new WeakMap<Program, Set<string>>();

/** The tools that a program calls in a `catch`. */
function listCaughtTools(program: Program): Set<string> {
  const known = caughtTools.get(program);
  if (known) return known;
  const { text, tools } = program;
  const tree = parseProgram(text);
  const source = ({ start, end }: AnyNode) => text.slice(start, end).replace(/\s/g, "");
  const names = new Set<string>();
  caughtTools.set(program, names);
  if ("message" in tree) return names;
  ancestor(tree, {
    CallExpression(node, _, ancestors) {
      const catches = (outer: AnyNode) =>
        outer.type === "CatchClause" ||
        (outer.type === "CallExpression" && node.start > outer.callee.end && source(outer.callee).endsWith(".catch"));
      const tool = tools.get(source(node.callee));
      if (tool && (ancestors as AnyNode[]).some(catches)) names.add(tool.name);
    },
  });
  return names;
}
