// Whether a fact holds when an action starts, on every branch and in every order that the schedule allows.
// It does if each thing that could spoil it, the start of the plan included, is surely followed by one that fixes it.
import { addTo } from "../../core/maps.js";
import { type Action, precedes, survivesFailure } from "./actions.js";
import { type Branch, type Claim, mayMeet, rulesOutNull } from "./terms.js";

/** What leaves a fact unmet: an action that spoils it, or else the start. `helper` would fix it, but not surely. */
export type Flaw = { threat?: Action; helper?: Action };

type Effect = { action: Action; claim: Claim };
type Condition = [string, boolean];

/**
 * How to take what cannot be known beforehand: whether computed arguments are equal, and what an open step does.
 * A fact that holds at `worst` is proved, and one that fails at `best` is refuted.
 */
export type Assumption = "worst" | "best";

/** One question looks at no more effects and branches than this, which keeps a check linear in the plan's length. */
const MAX_LOOKS = 2000;

export class Truth {
  readonly #effects = new Map<string, Effect[]>();
  readonly #start: ReadonlySet<string>;
  readonly #startNames: ReadonlySet<string>;
  /** Without `after`, nothing below an action can bear on it. */
  readonly #topDown: boolean;
  #looks = 0;

  constructor(actions: readonly Action[], start: ReadonlySet<string>, topDown: boolean) {
    this.#start = start;
    this.#startNames = new Set([...start].map((key) => key.slice(0, key.indexOf("("))));
    this.#topDown = topDown;
    for (const action of actions) {
      for (const claim of action.effects) {
        // Deletes apply before adds.
        if (claim.negated && adds(action, claim.key)) continue;
        for (const topic of [claim.key, `any ${claim.name}`, ...(claim.ground ? [] : [`computed ${claim.name}`])]) {
          addTo(this.#effects, `${claim.negated} ${topic}`, { action, claim });
        }
      }
    }
  }

  flaw(at: Action, need: Claim, assumption: Assumption): Flaw | undefined {
    this.#looks = 0;
    const flaw = this.#flaw(at, need, assumption);
    if (this.#looks <= MAX_LOOKS) return flaw;
    return assumption === "worst" ? {} : undefined;
  }

  /** Whether the fact holds here on some branch, at best. */
  possible(at: Action, need: Claim): boolean {
    this.#looks = 0;
    const sure = [...this.#near(at, need, !need.negated, false)].filter(
      ({ action }) => action.succeeded.size === 0 && !action.optional,
    );
    if (sure.length === 0 && this.#atStart(need, "best")) return true;
    for (const { action } of this.#near(at, need, need.negated, true)) {
      if (!sure.some((threat) => precedes(action, threat.action))) return true;
    }
    return this.#looks > MAX_LOOKS;
  }

  #flaw(at: Action, need: Claim, assumption: Assumption): Flaw | undefined {
    const first = this.#fix(at, need, assumption, undefined);
    if (!first.normalizeReply && !this.#atStart(need, assumption)) return { helper: first.helper };
    const since = first.normalizeReply && this.#topDown ? (first.helper?.index ?? 0) : 0;
    for (const { action: threat } of this.#near(at, need, !need.negated, assumption === "worst", since)) {
      if (threat === at || precedes(at, threat) || (!need.negated && adds(threat, need.key))) continue;
      if (!remainder(threat.affects, at.tried)) continue;
      const { normalizeReply, helper } = this.#fix(at, need, assumption, threat);
      if (!normalizeReply) return { threat, helper };
    }
    return undefined;
  }

  #atStart({ key, name, negated, ground }: Claim, assumption: Assumption): boolean {
    if (ground || !this.#startNames.has(name)) return this.#start.has(key) !== negated;
    return assumption === "best";
  }

  /** Whether, whenever both `threat` and `at` happen, something between them makes the fact hold. */
  #fix(
    at: Action,
    need: Claim,
    assumption: Assumption,
    threat: Action | undefined,
  ): { normalizeReply: boolean; helper?: Action } {
    const known = threat ? new Map([...at.tried, ...threat.affects]) : at.tried;
    const branches: Condition[][] = [];
    let helper: Action | undefined;
    const since = threat && this.#topDown ? threat.index : 0;
    for (const { action, claim } of this.#near(at, need, need.negated, assumption === "best", since)) {
      const guessed = claim.key !== need.key || action.open;
      if (action === at || (guessed && action.standIn)) continue;
      if (threat && !precedes(threat, action) && !(guessed && threat === action)) continue;
      helper ??= action;
      if (!precedes(action, at)) continue;
      const seen = action.tool !== undefined && !action.step.else && rulesOutNull(known, action.result);
      if (guessed || seen) return { normalizeReply: true, helper: action };
      const rest = survivesFailure(at, action) ? undefined : remainder(action.succeeded, known);
      if (rest?.length === 0) return { normalizeReply: true, helper: action };
      if (rest) branches.push(rest);
    }
    return this.#exhaustive(branches) ? { normalizeReply: true } : { normalizeReply: false, helper };
  }

  /** The effects on the fact, or with `loosely` on what may be the fact: those above `at` first, the nearest first. */
  *#near(at: Action, need: Claim, negated: boolean, loosely: boolean, since = 0): Generator<Effect> {
    const topics = !loosely ? [need.key] : need.ground ? [need.key, `computed ${need.name}`] : [`any ${need.name}`];
    for (const topic of topics) {
      const list = this.#effects.get(`${negated} ${topic}`) ?? [];
      const [from, above] = [countAbove(list, since), countAbove(list, at.index)];
      for (let n = 0; n < (this.#topDown ? above : list.length) - from; n++) {
        if (++this.#looks > MAX_LOOKS) return;
        const effect = list[n < above - from ? above - 1 - n : from + n] as Effect;
        if (loosely ? mayMeet(effect.claim, need) : !effect.action.open) yield effect;
      }
    }
  }

  /** Whether one of these branches is taken, however their conditions come out. */
  #exhaustive(branches: Condition[][]): boolean {
    if (branches.some((branch) => branch.length === 0)) return true;
    this.#looks += branches.length;
    const ways = new Set(branches.flat().map(([condition, holds]) => `${holds} ${condition}`));
    const useful = branches.filter((branch) =>
      branch.every(([condition, holds]) => ways.has(`${!holds} ${condition}`)),
    );
    const condition = useful[0]?.[0]?.[0];
    if (condition === undefined || this.#looks > MAX_LOOKS) return false;
    return [true, false].every((holds) => {
      const known = new Map([[condition, holds]]);
      return this.#exhaustive(useful.map((branch) => remainder(branch, known)).filter((rest) => rest !== undefined));
    });
  }
}

const adds = ({ effects, open }: Action, key: string) =>
  !open && effects.some((one) => !one.negated && one.key === key);

/** The conditions of a branch that are not yet known, or `undefined` if what is known rules it out. */
function remainder(branch: Iterable<Condition>, known: Branch): Condition[] | undefined {
  const conditions = [...branch];
  if (conditions.some(([condition, holds]) => known.get(condition) === !holds)) return undefined;
  return conditions.filter(([condition]) => !known.has(condition));
}

function countAbove(effects: readonly Effect[], index: number): number {
  let [low, high] = [0, effects.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((effects[middle] as Effect).action.index < index) low = middle + 1;
    else high = middle;
  }
  return low;
}
