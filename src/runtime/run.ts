import { setTimeout as sleep } from "node:timers/promises";
import type { Note } from "../core/events.js";
import type { Fact } from "../core/facts.js";
import { type Json, type JsonObject, toJson } from "../core/json.js";
import { audit } from "./audit/audit.js";
import type { Ending } from "./ending.js";
import { type Execution, never } from "./execution/execution.js";
import { type Decision, type Request, wait } from "./execution/requests.js";
import { type CallDetails, pass } from "./gate/gate.js";
import { holdsNow } from "./gate/live-facts.js";
import { ask, type ModelCallOptions } from "./model/call.js";
import type { Reply } from "./model/reply.js";
import { RunScope } from "./run-scope.js";
import { narrowScope, type Scope, type ScopeChanges } from "./scope.js";
import { type Call, within } from "./writes/call.js";

/** A way to arrange the work. It is run again from the top on each resume, so all its effects go through `run`. */
export type Strategy = (run: Run) => Promise<Ending>;

/**
 * A strategy's hold on one scope of a run. Each effect takes a `name` that is unique in its scope and the same on every
 * replay. No method throws for a pause or a stop: its promise just never settles.
 */
export class Run extends RunScope {
  /** The same scope, with its effects and any changes that need no key of their own. */
  static in({ execution, key, scoped }: RunScope, changes?: Partial<Scope>): Run {
    return new Run(execution, key, changes ? { ...scoped, ...changes } : scoped);
  }

  /** @deprecated Use `scoped`. */
  get here(): Scope {
    return this.scoped;
  }

  /** @deprecated Use `execution`. */
  get stretch(): Execution {
    return this.execution;
  }

  scope(name: string, changes?: ScopeChanges): Run {
    const key = this.keyOf(name);
    return new Run(this.execution, key, changes ? narrowScope(this.scoped, key, changes) : this.scoped);
  }

  /** Calls a tool through the gate. A refusal or a failure is a result like any other. */
  call(name: string, tool: string, args: JsonObject = {}, details?: CallDetails): Promise<Call> {
    this.execution.hasLentValues = true;
    return pass(this, { key: this.keyOf(name), name: tool, tool: this.toolbox.find(tool), args, ...details });
  }

  /** Asks the model once. Gives `undefined` when the run has no turns or tokens left. */
  ask(name: string, options: ModelCallOptions): Promise<Reply | undefined> {
    return ask(this, this.keyOf(name), options);
  }

  /** Waits for a user's review or answer. */
  wait(name: string, request: Request): Promise<Decision> {
    return wait(this.execution, this.keyOf(name), request);
  }

  /** Does `work` once in the run's life, and gives its value on every replay. `work` must not wait for a user. */
  async record<T extends Json>(name: string, work: () => T | PromiseLike<T>): Promise<T> {
    const key = this.keyOf(name);
    const known = this.state.notes.get(key);
    if (known?.type === "record") return this.#lend(known.value as T);
    if (known) return this.execution.diverge(key, `a ${known.type}`, "a record");
    if (this.execution.halted) return never();
    const value = toJson(await this.track(work()));
    // Work that was cut short has no value worth keeping.
    if (this.execution.signal.aborted) return never();
    this.execution.append({ type: "record", key, value });
    return this.#lend(value as T);
  }

  #lend<T>(value: T): T {
    if (typeof value === "object" && value !== null) this.execution.hasLentValues = true;
    return value;
  }

  /** Puts a note in the journal, once. A replay gets the note that was recorded, not the one that it gives. */
  note<N extends Note>(name: string, note: N): N {
    const key = this.keyOf(name);
    const known = this.state.notes.get(key);
    if (known) return known as Note as N;
    this.execution.append({ ...note, key });
    return note;
  }

  /** A replay does not wait again. */
  async sleep(name: string, seconds: number): Promise<void> {
    await this.record(name, () => sleep(seconds * 1000, null, { signal: this.execution.signal }).catch(() => null));
  }

  /** Whether a fact holds now, by its probe or else by the journal. Throws if the probe does. Use it inside `record`. */
  holds(fact: Fact): Promise<boolean> {
    return holdsNow(this, fact);
  }

  /** What keeps this scope's work from being done, as recorded. An empty list is a pass. */
  async audit(name: string): Promise<string[]> {
    const known = this.state.notes.get(this.keyOf(name));
    if (known?.type === "verdict") return known.reasons;
    const reasons = await audit(this);
    return this.note(name, { type: "verdict", by: "audit", passed: reasons.length === 0, reasons }).reasons;
  }

  /** Whether a request of this scope was denied. A no is final, so nothing may look for a way round it. */
  wasDenied(): boolean {
    const { decisions, requests } = this.state;
    return [...decisions.values()].some(
      ({ key, verdict }) => verdict === "denied" && within(key, this.key) && !requests.get(key)?.repeats,
    );
  }

  /** Lets off the failed writes that `which` picks. `by` names what settled them, such as "a fallback". */
  settle(name: string, by: string, which: (call: Call) => boolean, replacement?: Call): void {
    const key = this.keyOf(name);
    if (this.state.made.has(key)) return;
    const calls = [...this.state.calls.unsettled].filter(which).map((call) => call.key);
    this.execution.append({ type: "settled", key, calls, by, ...(replacement && { replacement: replacement.key }) });
  }

  /** Says which call would take a finished write back, for `undo`. It outranks the tool's own `undo`. With `doubt`, it asks. */
  undoable(write: Call, tool: string, args: JsonObject, doubt?: string): void {
    const key = `${write.key}/undoable`;
    if (this.state.made.has(key)) return;
    this.execution.append({
      type: "undoable",
      key,
      call: write.reused ?? write.key,
      tool,
      args,
      ...(doubt && { doubt }),
    });
  }
}
