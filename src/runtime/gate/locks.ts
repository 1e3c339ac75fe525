// A check holds until its write is recorded: which locks a write needs for that, and how it takes them.
import { asList } from "../../core/contracts.js";
import type { Fact } from "../../core/facts.js";
import type { Journal, Lock } from "../../core/journal.js";
import { type JsonObject, textOf } from "../../core/json.js";
import type { ReadyTool, Toolbox } from "../../core/toolbox.js";
import type { RunScope } from "../run-scope.js";
import { groundFact } from "./contract.js";
import { compiled } from "./expressions.js";
import type { Dependencies } from "./live-facts.js";
import { LockTable } from "./lock-table.js";

/** A lock that is not `global` belongs to one run, since what it protects is in that run's journal. */
export type WriteLock = Lock & { global: boolean };

const tables = new WeakMap<Journal, LockTable>();
const dependencies = new WeakMap<ReadyTool, Dependencies>();

/**
 * What this tool's decisions rest on. It starts from what the rules' text shows. A decision adds what it really used,
 * and is made again if that needs a further lock.
 */
export function dependenciesOf(tool: ReadyTool, toolbox: Toolbox): Dependencies {
  const known = dependencies.get(tool);
  if (known) return known;
  const found: Dependencies = { facts: new Set(tool.requires.map(({ name }) => name)), calls: new Set(), reads: false };
  const scan = (test: unknown) => {
    for (const [, used, name = ""] of String(test).matchAll(/\b(holds|calls)\(\s*["'`]([^"'`$]+)["'`]/g)) {
      if (used === "holds") found.facts.add(name);
      else found.calls.add(toolbox.find(name)?.name ?? name);
    }
  };
  for (const test of [...tool.rules.map((rule) => rule.test), ...asList(tool.definition.approval)]) {
    scan(test);
    const called = typeof test === "string" ? compiled(tool, test).called : [];
    for (const name of called) if (toolbox.probes.has(name)) found.facts.add(name);
    found.reads ||= called.some((name) => toolbox.find(name));
  }
  // A function can look at the world in ways that the gate does not see.
  found.reads ||= tool.rules.some(({ test }) => typeof test === "function");
  for (const name of found.facts) scan(toolbox.probes.get(name)?.test);
  found.reads ||= [...found.facts].some((name) => toolbox.probes.has(name));
  dependencies.set(tool, found);
  return found;
}

/** Sorted by name, each name once. */
export function listLocks(
  run: RunScope,
  tool: ReadyTool,
  args: JsonObject,
  requires: readonly Fact[] = [],
): WriteLock[] {
  const { toolbox } = run;
  const used = dependenciesOf(tool, toolbox);
  const locks = new Map<string, WriteLock>();
  const add = (what: string, global: boolean, shared: boolean) => {
    const name = global ? what : `run ${JSON.stringify(run.id)} ${what}`;
    locks.set(name, { name, global, shared: shared && (locks.get(name)?.shared ?? true) });
  };
  const own = tool.lock?.name;
  // Only one kind of resource can divide a fact: writes on different kinds cannot tell whether they meet.
  const divider = (fact: string) =>
    toolbox.tools.find((one) => one.lock && dependenciesOf(one, toolbox).facts.has(fact))?.lock?.name;

  const addFact = (fact: string, shared: boolean) => {
    add(`fact ${fact}`, false, shared);
    if (toolbox.probes.has(fact)) add(`fact ${fact}`, true, shared);
  };

  for (const fact of used.facts) addFact(fact, own !== undefined && own === divider(fact));
  for (const { name } of requires) addFact(name, false);
  for (const { name } of tool.ensures) addFact(name, (divider(name) ?? own) === own);
  if (tool.rules.length > 0 || used.reads) add(`rules ${tool.name}`, used.reads, own !== undefined);
  for (const name of used.calls) add(`calls ${name}`, false, false);
  add(`calls ${tool.name}`, false, true);
  // The order "17" and the order 17 are the same one.
  if (tool.lock) add(`${own}${JSON.stringify(groundFact(run, tool, tool.lock, args).args.map(textOf))}`, true, false);
  return [...locks.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function covers(held: readonly Lock[], needed: readonly Lock[]): boolean {
  return needed.every(({ name, shared }) => held.some((lock) => lock.name === name && (shared || !lock.shared)));
}

export function conflict(some: readonly Lock[], others: readonly Lock[]): boolean {
  return some.some((lock) => others.some(({ name, shared }) => name === lock.name && !(shared && lock.shared)));
}

type Release = () => void | Promise<void>;

/** Gives the function that releases them, or `undefined` if they did not come within `limits.toolSeconds`. */
export function takeLocks(run: RunScope, locks: readonly WriteLock[]): Release | Promise<Release | undefined> {
  const { execution } = run;
  const { journal } = execution.options;
  const table = tables.get(journal) ?? new LockTable();
  tables.set(journal, table);
  const claim = table.claim(locks);
  const global = journal.lock ? locks.filter((lock) => lock.global).map(({ name, shared }) => ({ name, shared })) : [];
  let releaseGlobal: Release | undefined;
  // A write that is cut short never comes back to release its locks, so the execution does it.
  const release = (): void | Promise<void> => {
    execution.onClose.delete(release);
    const releasing = releaseGlobal?.();
    releaseGlobal = undefined;
    return releasing ? releasing.finally(claim.release) : claim.release();
  };
  execution.onClose.add(release);
  if (!claim.granted && global.length === 0) return release;

  async function wait(): Promise<Release | undefined> {
    const waiting = new AbortController();
    const giveUp = () => waiting.abort();
    const timer = setTimeout(giveUp, run.limits.toolSeconds * 1000);
    const givenUp = new Promise((resolve) => waiting.signal.addEventListener("abort", resolve));
    execution.onAbort.add(giveUp);
    try {
      await Promise.race([claim.granted, givenUp]);
      if (global.length > 0 && !waiting.signal.aborted)
        releaseGlobal = await journal.lock?.(global, waiting.signal, run.id);
    } catch (error) {
      if (!waiting.signal.aborted) void execution.fail(error);
      giveUp();
    } finally {
      clearTimeout(timer);
      execution.onAbort.delete(giveUp);
    }
    if (!waiting.signal.aborted && !execution.halted) return release;
    await release();
    return undefined;
  }
  return run.track(wait());
}
