// What every view reads: a run's events, the runtime's state after them, and its steps and calls by scope.
import type { EventOf, JournalEvent } from "../core/events.js";
import { addTo } from "../core/maps.js";
import { RunState } from "../runtime/execution/state.js";
import type { Call } from "../runtime/writes/ledger.js";

export type StepNote = EventOf<"step">;

/** What the user said, and the stop that the run has come to since, if it has not moved on from it. */
type Turn = { said: string; stop?: EventOf<"stop"> };

export class RunHistory {
  readonly id: string;
  readonly events: JournalEvent[] = [];
  readonly state: RunState;
  /** Whether a process is executing the run now. */
  owned = true;
  /** The latest note of each step, by its scope. A step in a loop has one scope for each round. */
  readonly steps = new Map<string, StepNote>();
  readonly #callsByScope = new Map<string, Call[]>();
  #turn: Turn = { said: "" };
  readonly #turnsByKey = new Map<string | undefined, Turn>();
  #indexed = 0;

  constructor(id: string, events: readonly JournalEvent[] = []) {
    this.id = id;
    this.state = RunState.of(id, events);
    for (const event of events) this.#keep(event);
  }

  get running(): boolean {
    return this.owned && !this.state.stop;
  }

  add(event: JournalEvent): void {
    this.state.apply(event);
    this.#keep(event);
  }

  /** The agent's own calls in a scope and below it. */
  callsIn(scope: string): Call[] {
    for (const call of this.state.calls.all.slice(this.#indexed)) {
      for (const outer of call.aside ? [] : scopesAround(call.key)) addTo(this.#callsByScope, outer, call);
      this.#indexed += 1;
    }
    return this.#callsByScope.get(scope) ?? [];
  }

  /** The turn of the conversation in which the trial or workflow with this key began. */
  turnAt(key: string | undefined): Turn {
    return this.#turnsByKey.get(key) ?? { said: "" };
  }

  #keep(event: JournalEvent): void {
    this.events.push(event);
    if (event.type === "step") this.steps.set(event.scope, event);
    if (event.type === "start") this.#turn = { said: event.goal };
    if (event.type === "reply") this.#turn = { said: event.text };
    this.#turn.stop = event.type === "stop" ? event : undefined;
    if (event.type === "trial" || event.type === "workflow") this.#turnsByKey.set(event.key, this.#turn);
  }
}

/** Every scope that the key is `within`. */
export function scopesAround(key: string): string[] {
  return [...key.matchAll(/\//g)].map(({ index }) => key.slice(0, index));
}
