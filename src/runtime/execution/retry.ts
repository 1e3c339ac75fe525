// A retry is one entry in the journal. The run is then replayed, and the plan or program that it names goes on.
import { SurefootError } from "../../core/errors.js";
import type { Entry } from "../../core/events.js";
import { isFinished } from "../audit/outcome.js";
import type { RunScope } from "../run-scope.js";
import { within } from "../writes/call.js";
import type { RunState } from "./state.js";

const retryKey = (round: number, n: number) => `retry-${round}-${n}`;

/** For each retry since the user last spoke, the key of the plan or program that it is for. */
export function listRetries({ notes, round }: RunState): string[] {
  const targets: string[] = [];
  for (let note = notes.get(retryKey(round, 1)); note?.type === "record"; ) {
    note = notes.get(retryKey(round, targets.push(String(note.value)) + 1));
  }
  return targets;
}

/** How often the user has asked for this scope's plan or program to be tried again. */
export function countRetries({ state, key, scoped }: RunScope): number {
  if (scoped.delegated || scoped.task !== undefined) return 0;
  return listRetries(state).filter((target) => within(target, key)).length;
}

/** Gives no entry for a run that is done, or whose retry has not ended, so that asking twice is harmless. */
export function retryEntry(id: string, state: RunState): Entry | undefined {
  const { stop, round, notes, calls } = state;
  const retries = listRetries(state);
  if (stop?.status === "done" || (retries.length > 0 && !isFinished(state))) return undefined;
  const refuse = (why: string) => new SurefootError("usage", `The run "${id}" ${why}`);
  if (!isFinished(state))
    throw refuse(stop?.status === "paused" ? "waits for a decision." : "has not ended. Resume it.");
  if (stop?.reason === "cancelled") throw refuse("was cancelled. Start a new one.");

  const delegated = calls.all.filter(({ nested }) => nested);
  const isOwn = (key: string) =>
    (round === 0 || within(key, `reply-${round}`)) && !delegated.some((call) => within(key, call.key));
  const all = [...notes.values()].filter(({ key }) => isOwn(key));
  const begun = new Set(all.flatMap((note) => (note.type === "step" ? note.plan : [])));
  const target = all.findLast(
    (note) => note.type === "program" || (note.type === "plan" && !note.nested && begun.has(note.key)),
  );
  if (!target || stop?.reason === "invalid")
    throw refuse("ran no plan or program, so there is none to retry. Reply to it, or start a new one.");
  return { type: "record", key: retryKey(round, retries.length + 1), value: target.key };
}
