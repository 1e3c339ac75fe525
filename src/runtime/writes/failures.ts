// Which failed writes still block the audit, and which later write does a failed one's job.
import { canonical } from "../../core/json.js";
import { type Call, spellings, writtenArguments } from "./call.js";

export class Failures {
  readonly unsettled = new Set<Call>();
  /** The write that did each one's job in another way. */
  readonly replaced = new Map<Call, Call>();
  /** By signature. Calls whose arguments broke the schema are kept by their tool, as a correction differs from them. */
  readonly #groups = new Map<string, Set<Call>>();
  readonly #areSeparate: (failed: Call, success: Call) => boolean;

  constructor(areSeparate: (failed: Call, success: Call) => boolean) {
    this.#areSeparate = areSeparate;
  }

  add(call: Call): void {
    this.unsettled.add(call);
    for (const name of groupNames(call)) this.#groups.set(name, (this.#groups.get(name) ?? new Set<Call>()).add(call));
  }

  forget(call: Call): void {
    call.settledBy = undefined;
    if (this.unsettled.delete(call)) for (const name of groupNames(call)) this.#groups.get(name)?.delete(call);
  }

  settle(call: Call, by: string, replacement?: Call): void {
    if (!this.unsettled.has(call)) return;
    this.forget(call);
    call.settledBy = by;
    if (!replacement) return;
    replacement.replaces = [...(replacement.replaces ?? []), call];
    if (replacement.tool !== call.tool) this.replaced.set(call, replacement);
  }

  /** Settles, and gives, the failures of which `success` is the last try. */
  redoneBy(success: Call): Call[] {
    if (this.unsettled.size === 0) return [];
    const failed = (name: string) => [...(this.#groups.get(name) ?? [])];
    // Equal undos of two equal writes are two pieces of work.
    const isOtherUndo = ({ undoes }: Call) => undoes && success.undoes && undoes !== success.undoes;
    const equal = spellings(success)
      .flatMap(failed)
      .filter((one) => !isOtherUndo(one));
    // A plan or program cannot read a refusal, so its next call with other arguments is other work.
    const corrected = success.scripted ? [] : failed(success.tool).filter((one) => corrects(success, one));
    const candidates = [...new Set([...equal, ...corrected])].filter((one) => !this.#areSeparate(one, success));
    const tries = earlierTries(success, candidates);
    // A session refuses the calls that its model makes again while the first is in doubt.
    const isSessionSettlement = success.settled !== undefined && !success.scripted && success.reply === undefined;
    if (isSessionSettlement) tries.push(...equal.filter(({ status }) => status === "refused"));
    for (const one of tries) {
      this.settle(one, "a later success", success);
      one.redone = true;
    }
    return tries;
  }

  /** A write that was undone no longer does any other's job. */
  reopen(write: Call): void {
    for (const failed of write.replaces ?? []) {
      Object.assign(failed, { settledBy: undefined, redone: false });
      this.add(failed);
    }
  }
}

const isMalformed = ({ status, invalid, args }: Call) =>
  status === "refused" && (invalid !== undefined || Object.keys(args).length === 0);

const groupNames = (call: Call) => (isMalformed(call) ? [call.tool, ...spellings(call)] : spellings(call));

/** Whether `next` can be another try. Calls that overlapped, or that a model made in one reply, are separate work. */
export function follows(next: Call, failed: Call): boolean {
  return failed.ended <= next.started && (failed.reply === undefined || failed.reply !== next.reply);
}

/** The failures that lead up to `last`, one after another. One success accounts for no others. */
export function earlierTries(last: Call, failures: readonly Call[]): Call[] {
  const tries: Call[] = [];
  let next = last;
  for (const failed of failures.toSorted((a, b) => b.ended - a.ended)) {
    if (!follows(next, failed)) continue;
    tries.push(failed);
    next = failed;
  }
  return tries;
}

/** Whether `success` is the malformed call again, changed only where it broke the schema. */
export function corrects(success: Call, failed: Call): boolean {
  if (success.tool !== failed.tool || !isMalformed(failed)) return false;
  const given = writtenArguments(success);
  const kept = (name: string) =>
    [given, success.args].some((args) => canonical(args[name] ?? null) === canonical(failed.args[name] ?? null));
  // A value that was under a misspelt name is now under the one that was missing.
  const renamed = (name: string) =>
    !Object.hasOwn(given, name) &&
    failed.invalid?.some((other) => canonical(given[other] ?? null) === canonical(failed.args[name] ?? null));
  return Object.keys(failed.args).every((name) => failed.invalid?.includes(name) || kept(name) || renamed(name));
}
