// Tells a loop that gets nowhere from one that is only slow. It sees nothing but the turns, so a replay agrees.
import { type JsonObject, textOf } from "../core/json.js";
import { showCall } from "../core/show.js";
import { type Call, signatureOf } from "./calls.js";

export type Seen = Pick<Call, "tool" | "args" | "status" | "value" | "error">;

/** A first warning goes to the model. If it carries on regardless, the run is stuck. */
export type Ruling = { stuck: boolean; why: string };

/** The same failure this many times, or this many turns with nothing new, earn the warning. */
const FAILURES = 3;
const IDLE_TURNS = 5;
/** Idle turns between the warning and the end. */
const GRACE_TURNS = 2;
const MOST_POLL_SECONDS = 15;

export class StopRules {
  readonly #polls: (tool: string) => boolean;
  /** For each call, how often it gave each result. */
  readonly #results = new Map<string, Map<string, number>>();
  /** For each call, how often it has failed since a call last brought something new. */
  readonly #failures = new Map<string, number>();
  /** For each call that polls, how often in a row it has brought nothing new. */
  readonly #waits = new Map<string, number>();
  readonly #warned = new Set<string>();
  #idle = 0;

  constructor(polls: (tool: string) => boolean = () => false) {
    this.#polls = polls;
  }

  /** Takes the calls of one turn, which has none if its reply was of no use. */
  turn(calls: readonly Seen[]): Ruling | undefined {
    let news = false;
    let worst: { call: Seen; count: number } | undefined;
    for (const call of calls) {
      const signature = signatureOf(call);
      const isNew = this.#note(signature, call.status === "ok" ? textOf(call.value) : `failed: ${call.error}`);
      const polls = call.status !== "refused" && this.#polls(call.tool);
      if (polls) this.#waits.set(signature, isNew ? 1 : (this.#waits.get(signature) ?? 0) + 1);
      news ||= isNew || polls;
      if (call.status === "ok" || polls) {
        if (isNew && this.#failures.size > 0) this.#failures.clear();
        continue;
      }
      const count = (this.#failures.get(signature) ?? 0) + 1;
      this.#failures.set(signature, count);
      if (count > (worst?.count ?? 0)) worst = { call, count };
    }
    this.#idle = news ? 0 : this.#idle + 1;
    if (worst && worst.count >= FAILURES) return this.#ruleOnFailure(worst.call, worst.count);
    if (this.#idle !== IDLE_TURNS && this.#idle < IDLE_TURNS + GRACE_TURNS) return undefined;
    return { stuck: this.#idle > IDLE_TURNS, why: `${this.#idle} turns in a row brought no new call or result.` };
  }

  /** The seconds to wait before a call, which grow while it polls in vain. */
  delay(call: { tool: string; args: JsonObject }): number {
    const waits = this.#waits.size > 0 ? (this.#waits.get(signatureOf(call)) ?? 0) : 0;
    return waits === 0 ? 0 : Math.min(0.1 * 1.5 ** waits, MOST_POLL_SECONDS);
  }

  #ruleOnFailure(call: Seen, count: number): Ruling {
    const signature = signatureOf(call);
    const stuck = count > FAILURES && this.#warned.has(signature);
    this.#warned.add(signature);
    return { stuck, why: `${showCall(call)} has failed ${count} times.` };
  }

  #note(signature: string, result: string): boolean {
    const results = this.#results.get(signature) ?? new Map<string, number>();
    const count = results.get(result) ?? 0;
    this.#results.set(signature, results.set(result, count + 1));
    return count === 0;
  }
}
