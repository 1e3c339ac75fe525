// Whether a write that has finished is the same piece of work as a later call, and so stands in for it.
import type { CallHead, EventOf } from "../../core/events.js";
import { canonical, type Json, type JsonObject, toJson } from "../../core/json.js";
import { listLeaves } from "../../core/leaves.js";
import { type Schema, schemaProperties } from "../../core/schema.js";
import { showCall } from "../../core/show.js";
import type { ReadyTool, Toolbox } from "../../core/toolbox.js";
import { getNestedWork } from "../gate/nested.js";
import type { RunScope } from "../run-scope.js";
import type { Reuse } from "../scope.js";
import { type Call, spellings, stands, succeeded, within } from "./call.js";
import { isUndo, mayReverse, mirrors, reverses } from "./reversal.js";

export type EarlierWrite = {
  write: Call;
  /** Why it cannot be told whether the call repeats `write` or is new work. An approver then has to say. */
  doubt?: string;
  lapsed?: EventOf<"result">["lapsed"];
};

export function findEarlierWrite(
  run: RunScope,
  tool: ReadyTool,
  head: CallHead,
  byModel = false,
): EarlierWrite | undefined {
  const { calls } = run.state;
  const { reuse } = run.scoped;
  if (!head.write || head.undoes || head.redoes || (reuse.length === 0 && !calls.hasSettlements)) return undefined;
  const alike = calls.alike(head).filter((write) => stands(write) && !write.superseded);
  const news = byModel ? findNews(run, tool, head, alike) : undefined;
  if (news || tool.definition.idempotent) return news;

  for (const attempt of reuse) {
    const found = findInAttempt(run, attempt, head, alike, byModel);
    if (found) return { ...found, doubt: found.doubt ?? doubtTool(run, tool, found.write) };
  }
  return byModel || alike.length > 0 ? undefined : findOtherForm(run, head);
}

/** A model may take the lack of a result for a failure. Nothing tells a session's model of a settlement but this. */
function findNews(run: RunScope, tool: ReadyTool, head: CallHead, alike: readonly Call[]): EarlierWrite | undefined {
  const { calls, round } = run.state;
  const { session, audited } = run.scoped;
  // Another step of a plan has a job of its own, and a sub-agent that has finished has used the news itself.
  const isOwn = (key: string) => within(key, audited) && calls.around(key)?.status !== "ok";
  const isNews = ({ key, settled, standIns, missed }: Call) =>
    settled !== undefined && !standIns && !missed && isOwn(key) && (session || settled === round);
  // The calls of one reply were all chosen before any result was known.
  const isSibling = (one?: Call): boolean =>
    !!one && ((one.reply !== undefined && one.reply === head.reply) || isSibling(calls.around(one.key)));
  const write = alike.find((one) => isNews(one) && !isSibling(one));
  if (write || !session) return write && { write, doubt: doubtNews(run, head, write) };
  // Someone else's loop may have filled in the defaults, and one that is generated differs each time.
  if (!calls.to(head.tool).some(isNews)) return undefined;
  const generated = listGenerated(tool.schema, head.args);
  const isGiven = ([name]: [string, Json]) => !generated.includes(name);
  const given = ({ args }: CallHead) => canonical(Object.fromEntries(Object.entries(args).filter(isGiven)));
  const near = calls.to(head.tool).find((one) => isNews(one) && stands(one) && given(one) === given(head));
  return near && { write: near, doubt: `${showCall(near)} took effect, and only a default may differ.` };
}

/** Why a call may be other work than the settled write that it equals. */
function doubtNews({ state: { calls } }: RunScope, head: CallHead, write: Call): string | undefined {
  const maker = calls.around(write.key);
  if (maker && !within(head.key, maker.key) && calls.around(head.key)?.tool !== maker.tool)
    return `An equal write ran before, as a part of ${showCall(maker)}.`;
  const own = spellings(head);
  const isEqual = (one: Call) => one.status === "error" && spellings(one).some((spelling) => own.includes(spelling));
  return [...calls.unsettled].some(isEqual) ? "An equal write ran before, and another one failed." : undefined;
}

/** The parameters whose default comes out differently each time. An asynchronous schema cannot be tried, so any may. */
function listGenerated({ json, validate }: Schema, args: JsonObject): string[] {
  const properties = schemaProperties(json, json);
  const names = Object.keys(properties).filter((name) => Object.hasOwn(Object(properties[name]), "default"));
  try {
    const result = validate(
      Object.fromEntries(Object.entries(structuredClone(args)).filter(([name]) => !names.includes(name))),
    );
    if (result instanceof Promise) result.catch(() => {});
    if (result instanceof Promise || result.issues) return names;
    const drawn = toJson(result.value) as JsonObject;
    return names.filter(
      (name) => name in drawn && canonical(drawn[name] ?? null) !== canonical(Object(properties[name]).default),
    );
  } catch {
    return names;
  }
}

function findInAttempt(
  run: RunScope,
  attempt: Reuse,
  head: CallHead,
  alike: readonly Call[],
  byModel: boolean,
): EarlierWrite | undefined {
  const { calls } = run.state;
  const earlier = alike.filter((write) => isEarlier(run, attempt, write));
  const spare = earlier.filter((one) => ![one, ...calls.within(one)].some((part) => isTaken(run, attempt, part)));
  // Of equal writes, one that did its job comes first, and then one that the same sub-agent or routine made.
  const maker = calls.around(head.key)?.tool;
  const rank = ({ key, missed }: Call) => (missed ? 2 : 0) + (calls.around(key)?.tool === maker ? 0 : 1);
  const [first, ...others] = spare.sort((a, b) => rank(a) - rank(b));
  const matched = first && (attempt.match ? attempt.match(head, [first, ...others]) : { write: first });
  if (!matched) return undefined;
  const { write } = matched;
  // A model has seen the miss, and has chosen to try again.
  if (write.missed && byModel) return undefined;
  if (write.missed) return { write, doubt: "An equal write ran before, and its result was not as expected." };
  if ("doubt" in matched) return matched;

  const { again, once } = writesSince(run, write, attempt, byModel);
  // A fact that an equal write has since brought back holds again. A model that wants one more can say so.
  const isRestored = (later: Call) =>
    byModel && !isUndo(later, write) && alike.some((one) => one.started > later.ended);
  // If a sub-agent or a routine runs again, each of its writes is judged by itself.
  const parts = [write, ...calls.within(write).map((part) => calls.original(part))];
  if (once.some((later) => parts.some((part) => reverses(later, part)) && !isRestored(later))) return undefined;
  // A model is told what came since, and repeats the call if it means it.
  if (byModel) return { write };
  // What follows a failure may be the clean-up after it, and the new attempt needs the write when it tries again.
  const isOpposite = (later: Call) => reverses(later, write) || (!write.changed && mirrors(later, write));
  const cleanUp = again.find((later) => isOpposite(later) && failedBetween(run, write, later));
  if (cleanUp && isUndo(cleanUp, write)) return undefined;
  const suspect = cleanUp ?? once.find((later) => parts.some((part) => stands(part) && mayReverse(later, part)));
  if (suspect) return { write, doubt: describeSuspect(suspect) };
  const base = listUndoneSince(run, write).find((one) => usedResult(write, one));
  if (base) return { write, doubt: `An equal write ran before, but it used ${showCall(base)}, which was undone.` };
  const reverser = again.find((later) => reverses(later, write));
  return { write, lapsed: reverser && { by: reverser.key, within: attempt.here } };
}

const isBefore = ({ from, here }: Reuse, key: string) => within(key, from) && !within(key, here);

function isEarlier({ state }: RunScope, attempt: Reuse, write: Call): boolean {
  const places = [write, ...(write.standIns ?? [])];
  return write.round === state.round && places.some(({ key }) => isBefore(attempt, key));
}

/** Whether it has stood in for a call of this attempt, or for other work of an attempt around this one. */
function isTaken({ scoped: { reuse } }: RunScope, { here, kept }: Reuse, write: Call): boolean {
  const isBeside = (key: string) =>
    reuse.some((outer) => within(key, outer.here)) && !reuse.some((attempt) => isBefore(attempt, key));
  return kept?.has(write) || (write.standIns?.some(({ key }) => within(key, here) || isBeside(key)) ?? false);
}

/** Whether a write of an earlier attempt did its job, and has stood in for no call of this one. */
export function isSpare(run: RunScope, write: Call): boolean {
  return succeeded(write) && run.scoped.reuse.some((one) => isEarlier(run, one, write) && !isTaken(run, one, write));
}

/** A sub-agent can have another tool of the same name. */
function doubtTool(run: RunScope, tool: ReadyTool, write: Call): string | undefined {
  const toolboxAt = (key: string): Toolbox => {
    const outer = run.state.calls.around(key);
    if (!outer) return run.scoped.rootToolbox ?? run.toolbox;
    const toolbox = toolboxAt(outer.key);
    return getNestedWork(toolbox.find(outer.tool))?.toolbox?.() ?? toolbox;
  };
  const other = toolboxAt(write.key).find(write.tool);
  if (!other || other.definition.run === tool.definition.run || getNestedWork(tool)) return undefined;
  return "An equal write ran before, but with another agent's tool of that name.";
}

/** A write of an earlier attempt that differs from this call, and yet may have done its job. */
function findOtherForm(run: RunScope, head: CallHead): EarlierWrite | undefined {
  const { calls } = run.state;
  const own = spellings(head);
  for (const [failed, write] of calls.replaced) {
    if (isSpare(run, write) && spellings(failed).some((spelling) => own.includes(spelling)))
      return describeFallback(write);
  }
  const write =
    head.site === undefined
      ? undefined
      : calls.to(head.tool).find((one) => one.site === head.site && isSpare(run, one));
  // After a rollback, other values are to be expected.
  if (!write || listUndoneSince(run, write).length > 0) return undefined;
  return { write, doubt: `This step ran before as ${showCall(write)}, and its values have changed since.` };
}

export function describeFallback(write: Call): EarlierWrite {
  return { write, doubt: `This call failed before, and ${showCall(write)} may have done its job.` };
}

export const describeSuspect = (later: Call) => `An equal write ran before, but ${showCall(later)} came after it.`;

/** The other writes that came after `write`: those that the new attempt is going to go through `again`, and the rest. */
function writesSince(run: RunScope, write: Call, { here }: Reuse, byModel: boolean) {
  const { willCall } = run.scoped;
  const { calls } = run.state;
  const equal = new Set(calls.alike(write));
  const isCalled = (call?: Call): boolean => !!call && ((willCall?.(call) ?? true) || isCalled(calls.around(call.key)));
  const [again, once]: [Call[], Call[]] = [[], []];
  for (const later of calls.writes) {
    if (later.started <= write.ended || !stands(later) || later.nested || later.replaces || equal.has(later)) continue;
    (!within(later.key, here) && !byModel && isCalled(later) ? again : once).push(later);
  }
  return { again, once };
}

function failedBetween({ state }: RunScope, first: Call, last: Call): boolean {
  const isFailure = ({ status, aside, redone }: Call) => status !== "ok" && !aside && !redone;
  return state.calls.all.some((call) => call.started > first.ended && call.ended < last.started && isFailure(call));
}

/** The writes that stood when `write` was made, and have been undone since. */
function listUndoneSince({ state }: RunScope, write: Call): Call[] {
  const undos = state.calls.writes.filter(({ undoes, started }) => undoes && started > write.ended);
  const undone = undos.flatMap(({ undoes }) => state.calls.get(undoes as string) ?? []);
  return undone.filter(({ undone, ended }) => undone && ended < write.started);
}

/** Whether `write` was given a value from the other's result, such as the id of a thing that it then filled. */
function usedResult(write: Call, { value, args }: Call): boolean {
  const [given, echoed] = [listLeaves(write.args), listLeaves(args)];
  return listLeaves(value).some((leaf) => given.includes(leaf) && !echoed.includes(leaf));
}
