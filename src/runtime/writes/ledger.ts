// The ledger alone says whether a write happened and whether it stands. It is a fold of the journal's events.

import type { CallHead, EventOf } from "../../core/events.js";
import { isObject, type Json } from "../../core/json.js";
import { addTo } from "../../core/maps.js";
import { type Call, landed, listScopes, spellings, stands, within } from "./call.js";
import { Failures, follows } from "./failures.js";

export { type Call, callSignature, stands, succeeded, within } from "./call.js";

export class Ledger {
  readonly all: Call[] = [];
  /** Every call to a write, in order, whatever became of it. */
  readonly writes: Call[] = [];
  /** The writes that were sent and have no result: in flight, or in doubt. */
  readonly open = new Set<Call>();
  /** The facts that the journal implies, as `factKey` spells them. */
  readonly facts = new Set<string>();
  /** The stand-ins whose write was reversed by one that has not stood in yet. Until it has, they stand for nothing. */
  readonly lapsed = new Map<Call, { by: string; within: string }>();
  /** Whether a user has said of any write that it happened. */
  hasSettlements = false;
  /** How many reads have succeeded and were then dropped from memory. */
  forgottenReads = 0;
  readonly #failures = new Failures((failed, success) => this.#areSeparate(failed, success));
  /** The walk of a plan that each step belongs to, by the key of the step's scope. */
  readonly #steps = new Map<string, string>();
  readonly #byKey = new Map<string, Call>();
  readonly #byTool = new Map<string, Call[]>();
  readonly #nested: Call[] = [];
  /** Writes that landed and are not yet in `#bySignature`, which most runs never need. */
  readonly #unindexed: Call[] = [];
  readonly #bySignature = new Map<string, Call[]>();
  #clock = 0;

  /** The failed writes that block the audit. */
  get unsettled(): ReadonlySet<Call> {
    return this.#failures.unsettled;
  }

  /** For each failed write whose job another tool did, that tool's write. */
  get replaced(): ReadonlyMap<Call, Call> {
    return this.#failures.replaced;
  }

  get(key: string): Call | undefined {
    return this.#byKey.get(key);
  }

  /** The write that stood in for this call, or else the call itself. */
  original(call: Call): Call {
    return (call.reused && this.#byKey.get(call.reused)) || call;
  }

  /** Every call to one tool, in order. */
  to(tool: string): readonly Call[] {
    return this.#byTool.get(tool) ?? [];
  }

  /** Whether the run's own work has called this tool with success, in a way that still counts. */
  hasCalled(tool: string): boolean {
    return this.to(tool).some((call) => call.status === "ok" && stands(call) && !call.aside);
  }

  /** The writes that landed and equal this one, as they ran, were written or were first asked for. Oldest first. */
  alike(head: CallHead): Call[] {
    for (const call of this.#unindexed.splice(0)) {
      for (const spelling of spellings(call)) addTo(this.#bySignature, spelling, call);
    }
    const found = new Set(spellings(head).flatMap((spelling) => this.#bySignature.get(spelling) ?? []));
    return [...found].sort((a, b) => a.number - b.number);
  }

  /** The writes that a sub-agent or a routine made for this call. */
  within(outer: Call): Call[] {
    return outer.nested ? this.writes.filter((call) => call !== outer && within(call.key, outer.key)) : [];
  }

  /** The innermost call to a sub-agent or a routine that this key lies within. */
  around(key: string): Call | undefined {
    return this.#nested.findLast((outer) => outer.key !== key && within(key, outer.key));
  }

  /** `unedited` is what an approver was shown, if they then changed it. */
  intend(head: CallHead, round: number, unedited?: Json): void {
    const known = this.#byKey.get(head.key);
    const call = known ?? this.#add(head, round);
    if (known) {
      this.#failures.forget(known);
      const fresh = { status: "uncertain", error: undefined, notHappened: undefined, round };
      Object.assign(known, { args: head.args, written: head.written, ...fresh });
    }
    if (isObject(unedited)) call.unedited = unedited;
    call.tries += 1;
    call.started = ++this.#clock;
    if (call.write) this.open.add(call);
  }

  /** Drops a read that succeeded, for a long session in which nothing will ask for it again. The journal keeps it. */
  forget(key: string): void {
    const call = this.#byKey.get(key);
    if (call?.status !== "ok" || call.write || call.nested) return;
    this.#byKey.delete(key);
    for (const list of [this.all, this.#byTool.get(call.tool) ?? []]) list.splice(list.lastIndexOf(call), 1);
    this.forgottenReads += 1;
  }

  noteStep({ scope, plan, retry = 0 }: EventOf<"step">): void {
    this.#steps.set(scope, `${retry} ${plan}`);
  }

  /** Keeps why a write has no result. */
  doubt(key: string, error: string | undefined): void {
    const call = this.#byKey.get(key);
    if (call?.status === "uncertain") call.error = error;
  }

  finish(result: EventOf<"result">, round: number): void {
    const { key, head, status } = result;
    const call = this.#byKey.get(key) ?? (head && this.#add({ key, ...head }, round));
    if (!call) throw new Error(`the result of "${key}" has no call`);
    // A result can be given later for a write that was settled without one.
    const hadLanded = landed(call);
    this.open.delete(call);
    call.status = status;
    call.value = result.value ?? null;
    call.error = result.error;
    if (!hadLanded) call.ended = ++this.#clock;
    if (result.media) call.media = result.media;
    if (result.shown !== undefined) call.shown = result.shown;
    if (result.settled) {
      Object.assign(call, { settled: round, noResult: result.noResult });
      this.hasSettlements = true;
    }
    if (status !== "ok") {
      const { denied, missed, invalid, notHappened } = result;
      Object.assign(call, { denied, missed, invalid, notHappened });
      if (call.write && !denied) this.#failures.add(call);
    }
    if (result.reused) this.#standIn(call, result.reused);
    if (result.lapsed) this.lapsed.set(call, result.lapsed);
    if (call.write && landed(call) && !hadLanded) this.#unindexed.push(call);
    if (status !== "ok" || result.reused) return;
    if (call.undoes) this.#takeBackWhole(call.undoes);
    if (call.redoes) this.#supersede(call.redoes);
    for (const fact of result.deletes ?? []) this.#change(call, fact, false);
    for (const fact of result.adds ?? []) this.#change(call, fact, true);
    if (!call.write || hadLanded) return;
    for (const failed of this.#failures.redoneBy(call)) if (failed.undoes) this.#takeBackWhole(failed.undoes);
  }

  /** Lets off failed writes. A failed undo is not let off: the write that it was to take back still stands. */
  settle(keys: readonly string[], by: string, replacement?: string): void {
    const replacing = replacement === undefined ? undefined : this.#byKey.get(replacement);
    for (const key of keys) {
      const call = this.#byKey.get(key);
      if (call && !call.undoes) this.#failures.settle(call, by, replacing);
    }
  }

  /** The user has been shown the failures so far. */
  report(): void {
    for (const call of this.unsettled) call.reported = true;
  }

  /** A failure that was reported counts against its own turn of the conversation only. */
  nextTurn(): void {
    for (const call of this.unsettled) if (call.reported) this.#failures.settle(call, "an earlier turn's report");
  }

  #add(head: CallHead, round: number): Call {
    const { key, tool, args, write, aside, undoes, asked, written, nested, reply, scripted, site, redoes } = head;
    const call: Call = {
      key,
      tool,
      args,
      write,
      aside,
      undoes,
      asked,
      written,
      nested,
      reply,
      scripted,
      site,
      redoes,
      number: this.all.length + this.forgottenReads + 1,
      round,
      status: "uncertain",
      tries: 0,
      started: ++this.#clock,
      ended: Number.POSITIVE_INFINITY,
      value: null,
      error: undefined,
    };
    this.#byKey.set(key, call);
    this.all.push(call);
    if (write) this.writes.push(call);
    if (nested) this.#nested.push(call);
    addTo(this.#byTool, tool, call);
    return call;
  }

  /** Whether equal writes are parts of different jobs: of two steps of a plan, or of calls that ran side by side. */
  #areSeparate(failed: Call, success: Call): boolean {
    const apart = (one: Call, other: Call) => listScopes(one.key).filter((scope) => !within(other.key, scope));
    const [first, second] = [apart(failed, success), apart(success, failed)];
    const walks = new Set(first.flatMap((scope) => this.#steps.get(scope) ?? []));
    if (second.some((scope) => walks.has(this.#steps.get(scope) ?? ""))) return true;
    const outermost = (scopes: string[]) => scopes.map((scope) => this.get(scope)).find((call) => call?.nested);
    return !follows(outermost(second) ?? success, outermost(first) ?? failed);
  }

  #standIn(call: Call, key: string): void {
    call.reused = key;
    for (const [earlier, lapse] of this.lapsed) {
      if (lapse.by === key && within(call.key, lapse.within)) this.lapsed.delete(earlier);
    }
    const original = this.#byKey.get(key);
    if (!original) return;
    Object.assign(call, { noResult: original.noResult, shown: original.shown });
    for (const write of [original, ...this.within(original)]) {
      const ran = write.reused ? this.#byKey.get(write.reused) : write;
      if (ran) ran.standIns = [...(ran.standIns ?? []), call];
    }
  }

  #change(call: Call, fact: string, holds: boolean): void {
    if (this.facts.has(fact) === holds) return;
    call.changed ??= [];
    call.changed.unshift({ fact, held: !holds });
    this.facts[holds ? "add" : "delete"](fact);
  }

  #supersede(key: string): void {
    const standIn = this.#byKey.get(key);
    for (const one of standIn ? [standIn.reused, this.lapsed.get(standIn)?.by] : []) {
      Object.assign(this.#byKey.get(one ?? "") ?? {}, { superseded: true });
    }
  }

  /** The undo of a call to a sub-agent or a routine takes back all that it did. */
  #takeBackWhole(key: string): void {
    const write = this.#byKey.get(key);
    const parts = write ? this.within(write).filter((part) => part.reused || stands(part)) : [];
    for (const part of parts.reverse()) this.#takeBack(part.reused ?? part.key);
    this.#takeBack(key);
  }

  #takeBack(key: string): void {
    const write = this.#byKey.get(key);
    if (!write || write.undone) return;
    write.undone = true;
    for (const { fact, held } of write.changed ?? []) this.facts[held ? "add" : "delete"](fact);
    this.#failures.reopen(write);
    // A sub-agent's work no longer stands once a part of it is taken back.
    const parts = [write, ...(write.standIns ?? [])];
    for (const outer of this.#nested) if (parts.some((part) => within(part.key, outer.key))) this.#takeBack(outer.key);
  }
}
