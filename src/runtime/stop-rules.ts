// Tells a loop that gets nowhere from one that is only slow. It sees nothing but the turns, so a replay agrees.
import { type JsonObject, textOf } from "../core/json.js";
import { showCall } from "../core/show.js";
import type { Toolbox } from "../core/toolbox.js";
import { type Ending, incomplete } from "./ending.js";
import { type Call, callSignature } from "./writes/ledger.js";

export type Seen = Pick<Call, "tool" | "args" | "status" | "value" | "error"> & Partial<Pick<Call, "write" | "reused">>;

/** A first warning goes to the model. If it carries on regardless, the run is stuck. */
export type Ruling = { stuck: boolean; why: string };

// Each rule warns at one count and stops at a later one. They are tuned on real logs: see bench/tau.
/** Failures of the same call, with no news in between. */
const SAME_FAILURE = { warn: 2, stop: 3 };
/** Turns in a row with no new call or result. */
const IDLE_TURNS = { warn: 5, stop: 7 };
/** Turns in a row whose calls all failed. A model that only tries new things gets longer than one that repeats itself. */
const FAILED_TURNS = { warn: 4, stopIfRepeating: 5, stop: 8 };
const MAX_POLL_SECONDS = 15;

export class StopRules {
  readonly #polls: (tool: string) => boolean;
  /** For each call, the results that it has given. */
  readonly #results = new Map<string, Set<string>>();
  /** For each call, how often it has failed since a call last brought something new. */
  readonly #failures = new Map<string, number>();
  /** For each call that polls, how often in a row it has brought nothing new. */
  readonly #waits = new Map<string, number>();
  readonly #warned = new Set<string>();
  #idle = 0;
  #streak = { turns: 0, repeating: false };

  constructor(polls: (tool: string) => boolean = () => false) {
    this.#polls = polls;
  }

  static for(toolbox: Toolbox): StopRules {
    return new StopRules((name) => toolbox.find(name)?.definition.polls === true);
  }

  /** As `turn`, but it gives the ending of a run that is stuck, or the warning for one that may be. */
  judge(calls: readonly Seen[], draft?: string): Ending | string | undefined {
    const ruling = this.turn(calls);
    return ruling?.stuck ? incomplete("stuck", `The run was stuck: ${ruling.why}`, draft) : ruling?.why;
  }

  /** Takes the calls of one turn, which has none if its reply was of no use. */
  turn(calls: readonly Seen[]): Ruling | undefined {
    let news = false;
    let failed = 0;
    let repeated = false;
    let worst: { call: Seen; count: number } | undefined;
    for (const call of calls) {
      const signature = callSignature(call);
      const isNew = this.#note(signature, call.status === "ok" ? textOf(call.value) : `failed: ${call.error}`);
      const polls = call.status !== "refused" && this.#polls(call.tool);
      if (polls) this.#waits.set(signature, isNew ? 1 : (this.#waits.get(signature) ?? 0) + 1);
      // An equal write still changes the world, as a second step forward does.
      news ||= isNew || polls || (call.write === true && call.status === "ok" && !call.reused);
      if (call.status === "ok" || polls) {
        if (isNew && this.#failures.size > 0) this.#failures.clear();
        continue;
      }
      failed += 1;
      repeated ||= !isNew;
      const count = (this.#failures.get(signature) ?? 0) + 1;
      this.#failures.set(signature, count);
      if (count > (worst?.count ?? 0)) worst = { call, count };
    }
    this.#idle = news ? 0 : this.#idle + 1;
    if (failed < calls.length) this.#streak = { turns: 0, repeating: false };
    else if (failed > 0)
      this.#streak = { turns: this.#streak.turns + 1, repeating: this.#streak.repeating || repeated };
    if (news && failed === 0) return undefined;

    const rulings = [
      worst && this.#ruleOnFailure(worst.call, worst.count),
      failed > 0 ? this.#ruleOnStreak() : undefined,
      this.#ruleOnIdling(),
    ];
    return rulings.find((ruling) => ruling?.stuck) ?? rulings.find(Boolean);
  }

  /** The seconds to wait before a call, which grow while it polls in vain. */
  delay(call: { tool: string; args: JsonObject }): number {
    const waits = this.#waits.size > 0 ? (this.#waits.get(callSignature(call)) ?? 0) : 0;
    return waits === 0 ? 0 : Math.min(0.1 * 1.5 ** waits, MAX_POLL_SECONDS);
  }

  #ruleOnFailure(call: Seen, count: number): Ruling | undefined {
    if (count < SAME_FAILURE.warn) return undefined;
    const signature = callSignature(call);
    // One turn can hold the same call many times, and still earns a warning first.
    const stuck = count >= SAME_FAILURE.stop && this.#warned.has(signature);
    this.#warned.add(signature);
    return { stuck, why: `${showCall(call)} has failed ${count} times.` };
  }

  #ruleOnStreak(): Ruling | undefined {
    const { turns, repeating } = this.#streak;
    const stuck = turns >= (repeating ? FAILED_TURNS.stopIfRepeating : FAILED_TURNS.stop);
    return stuck || turns === FAILED_TURNS.warn
      ? { stuck, why: `Every call of ${turns} turns in a row failed.` }
      : undefined;
  }

  #ruleOnIdling(): Ruling | undefined {
    const stuck = this.#idle >= IDLE_TURNS.stop;
    if (!stuck && this.#idle !== IDLE_TURNS.warn) return undefined;
    return { stuck, why: `${this.#idle} turns in a row brought no new call or result.` };
  }

  #note(signature: string, result: string): boolean {
    const results = this.#results.get(signature) ?? new Set<string>();
    const isNew = !results.has(result);
    this.#results.set(signature, results.add(result));
    return isNew;
  }
}
