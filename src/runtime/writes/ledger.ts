// What the journal says of a run's calls: how each ended, which facts follow, and which failures are unsettled.
import type { CallHead, EventOf } from "../../core/events.js";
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
  value: Json;
  error?: string;
  media?: Media[];
  denied?: true;
  missed?: true;
  invalid?: string[];
  reused?: string;
  /** The call that would take it back, and whether one did. */
  undo?: { tool: string; args: JsonObject };
  undone?: true;
  /** For a failed write, what settled it. */
  settledBy?: string;
  /** The facts that it changed, so that an undo can change them back. */
  changed?: { fact: string; held: boolean }[];
};

export function callSignature({ tool, args }: { tool: string; args: JsonObject }): string {
  return `${tool}${canonical(args)}`;
}

/** Whether `key` belongs to the scope whose key is `scope`. */
export function within(key: string, scope: string): boolean {
  return scope === "" || key === scope || (key.startsWith(scope) && key[scope.length] === "/");
}

/** Whether a write changed the world and has not been taken back. */
export function stands(call: Call): boolean {
  return (call.status === "ok" || call.missed === true) && !call.undone && !call.reused && !call.undoes;
}

export class Calls {
  readonly all: Call[] = [];
  /** Every call to a write, in order, whatever became of it. */
  readonly writes: Call[] = [];
  /** The failed writes that block the audit. */
  readonly unsettled = new Set<Call>();
  /** The facts that the journal implies, as `factKey` spells them. */
  readonly facts = new Set<string>();
  readonly #byKey = new Map<string, Call>();
  readonly #succeeded = new Map<string, Call[]>();

  get(key: string): Call | undefined {
    return this.#byKey.get(key);
  }

  /** The successful writes with this very tool and these arguments. */
  alike(call: { tool: string; args: JsonObject }): readonly Call[] {
    return this.#succeeded.get(callSignature(call)) ?? [];
  }

  intend(head: CallHead, round: number): void {
    const call = this.#byKey.get(head.key) ?? this.#add(head, round);
    call.tries += 1;
  }

  finish(result: EventOf<"result">, round: number): void {
    const { key, head, status } = result;
    const call = this.#byKey.get(key) ?? (head && this.#add({ key, ...head }, round));
    if (!call) throw new Error(`the result of "${key}" has no call`);
    call.status = status;
    call.value = result.value ?? null;
    if (result.media) call.media = result.media;
    if (result.reused) call.reused = result.reused;
    if (status !== "ok") {
      const { error, denied, missed, invalid } = result;
      Object.assign(call, { error, denied, missed, invalid });
      if (call.write && !denied && !call.undoes) this.unsettled.add(call);
      return;
    }
    if (call.undoes) this.#takeBack(call.undoes);
    for (const fact of result.deletes ?? []) this.#change(call, fact, false);
    for (const fact of result.adds ?? []) this.#change(call, fact, true);
    if (call.write) this.#succeed(call);
  }

  settle(calls: Iterable<Call | undefined>, by: string): void {
    for (const call of calls) if (call && this.unsettled.delete(call)) call.settledBy = by;
  }

  #add({ key, tool, args, write, aside, undoes, asked }: CallHead, round: number): Call {
    const number = this.all.length + 1;
    const call: Call = {
      key,
      tool,
      args,
      write,
      aside,
      undoes,
      asked,
      number,
      round,
      status: "uncertain",
      tries: 0,
      value: null,
    };
    this.#byKey.set(call.key, call);
    this.all.push(call);
    if (call.write) this.writes.push(call);
    return call;
  }

  #succeed(call: Call): void {
    const signature = callSignature(call);
    const alike = this.#succeeded.get(signature) ?? [];
    this.#succeeded.set(signature, alike);
    alike.push(call);
    this.settle(
      [...this.unsettled].filter((failed) => redoes(call, failed)),
      "a later success",
    );
  }

  #change(call: Call, fact: string, holds: boolean): void {
    if (this.facts.has(fact) === holds) return;
    call.changed ??= [];
    call.changed.unshift({ fact, held: !holds });
    this.facts[holds ? "add" : "delete"](fact);
  }

  #takeBack(key: string): void {
    const write = this.#byKey.get(key);
    if (!write) return;
    write.undone = true;
    for (const { fact, held } of write.changed ?? []) this.facts[held ? "add" : "delete"](fact);
  }
}

/** Whether a success does what a failed write set out to do. Arguments that broke the schema may differ. */
function redoes(success: Call, failed: Call): boolean {
  if (success.tool !== failed.tool) return false;
  const { status, args, invalid = [] } = failed;
  if (status !== "refused") return canonical(args) === canonical(success.args);
  const kept = (name: string) => canonical(args[name] ?? null) === canonical(success.args[name] ?? null);
  return Object.keys(args).every((name) => invalid.includes(name) || kept(name));
}
