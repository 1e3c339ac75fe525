// One call, as the ledger knows it.
import type { CallHead } from "../../core/events.js";
import { canonical, type Json, type JsonObject } from "../../core/json.js";
import type { CallStatus } from "../../core/outcome.js";
import type { Media } from "../../core/tool.js";

export type Call = CallHead & {
  /** Counts from 1 in the order of the journal. It is how a model names a call. */
  number: number;
  /** How often the user had replied before it. */
  round: number;
  /** `uncertain` from its intent until its result. */
  status: CallStatus;
  /** How often it was let through. */
  tries: number;
  /** The places of its latest intent and of its result among those of all calls. */
  started: number;
  ended: number;
  value: Json;
  /** What a model reads in place of `value`. */
  shown?: string;
  /** Why it failed, was refused or is in doubt. */
  error?: string;
  media?: Media[];
  denied?: true;
  /** Who approved it, if its contract names an approver. */
  approver?: string;
  /** For a call that was edited: the parsed arguments that the approver was shown. */
  unedited?: JsonObject;
  missed?: true;
  invalid?: string[];
  /** The round in which a user said that it happened, and whether they gave no result. */
  settled?: number;
  noResult?: true;
  /** A user said that it did not happen. */
  notHappened?: true;
  /** The key of the write that stands in for it, and the calls for which it has stood in. */
  reused?: string;
  standIns?: Call[];
  /** A later attempt has made it again, so it stands in no more. */
  superseded?: true;
  /** The call that would take it back, and whether one did. `doubt` says why that call needs approval. */
  undo?: { tool: string; args: JsonObject; doubt?: string };
  undone?: true;
  /** For a failed write: what settled it, whether the same write succeeded later, and whether the user was told. */
  settledBy?: string;
  redone?: boolean;
  reported?: true;
  /** The failed writes whose job it did. */
  replaces?: Call[];
  /** The facts that it changed, so that an undo can change them back. */
  changed?: { fact: string; held: boolean }[];
};

export function callSignature({ tool, args }: { tool: string; args: JsonObject }): string {
  return `${tool}${canonical(args)}`;
}

/** The arguments before the schema parsed them. An edit replaces them. */
export function writtenArguments({ written, args }: Pick<CallHead, "written" | "args">): JsonObject {
  return written ?? args;
}

/** The arguments as the model, plan or program gave them, before any edit. */
export function askedArguments(call: Pick<CallHead, "asked" | "written" | "args">): JsonObject {
  return call.asked ?? writtenArguments(call);
}

/**
 * Two calls are equal if they share one of these. A generated default makes equal calls differ as they ran, and a
 * default that is spelled out makes them differ as they were written.
 */
export function spellings(call: CallHead & Pick<Call, "unedited">): string[] {
  const written = (args: JsonObject) => `${call.tool} as written ${canonical(args)}`;
  const all = [callSignature(call), written(writtenArguments(call))];
  if (call.asked) all.push(written(call.asked));
  if (call.unedited) all.push(callSignature({ tool: call.tool, args: call.unedited }));
  return all;
}

/** Whether `key` belongs to the scope whose key is `scope`. */
export function within(key: string, scope: string): boolean {
  return scope === "" || key === scope || (key.startsWith(scope) && key[scope.length] === "/");
}

/** The keys of all the scopes that `key` is within. */
export function listScopes(key: string): string[] {
  return [...key.matchAll(/\//g)].map(({ index }) => key.slice(0, index));
}

/** Whether the tool ran to its end, even if its result then missed an `expect`. */
export function landed(call: Call): boolean {
  return (call.status === "ok" || call.missed === true) && !call.reused;
}

/** Whether a write changed the world and has not been taken back. */
export function stands(call: Call): boolean {
  return landed(call) && !call.undone && !call.undoes;
}

/** Whether it stands, and also did its job. */
export function succeeded(call: Call): boolean {
  return call.status === "ok" && stands(call);
}

/** Whether it is the run's own work, and so belongs in the outcome. A sub-agent at work is shown by its own calls. */
export function isReported(call: Call): boolean {
  return !call.aside && !call.reused && !(call.nested && call.status === "uncertain");
}
