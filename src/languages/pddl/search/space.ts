// The states of a task, and the moves between them.
import { invert, type Lists, lengthsOf, singletons, tally } from "../lists.js";
import type { Task } from "../task.js";
import type { Pairs } from "./pairs.js";

/** One bit for each fact. The words that hold basic facts come first, and only they tell states apart. */
export type State = Int32Array;

export class Space {
  readonly task: Task;
  /** How many words of a state hold basic facts. */
  readonly width: number;
  readonly goal: State;
  /** Whether some effect depends on a derived fact. If none does, `apply` takes unopened states too. */
  readonly readsDerived: boolean;
  /** The facts that are true in the state that was last opened. */
  readonly facts: Int32Array;
  factCount = 0;
  /** The operators that `listApplicable` found. */
  readonly applicable: Int32Array;
  /** How many operators it looked at. */
  tested = 0;
  /** Once they are known: a 1 for each operator that is in no plan, and the pairs of facts that may lead to the goal. */
  readonly useless: Uint8Array;
  viable: Pairs | undefined;
  /** Each operator is listed under one fact that it needs, so that most are never looked at. */
  private readonly watchers: Lists;
  /** For each operator, another fact that it needs. Most operators fail on that already. */
  private readonly seconds: Int32Array;
  private readonly triggered: Lists;
  private readonly bodySizes: Int32Array;
  private readonly missing: Int32Array;
  private readonly bodiless: Int32Array;
  private readonly spare: State;
  private readonly hasConditions: boolean;
  private readonly hasDerived: boolean;

  constructor(task: Task) {
    const { factCount, operators, rules } = task;
    this.task = task;
    this.width = (task.basicCount + 31) >> 5;
    this.hasConditions = task.effects.conditions.items.length > 0;
    this.hasDerived = factCount > task.basicCount;
    this.readsDerived = task.effects.conditions.items.some((fact) => fact >= task.basicCount);
    this.facts = new Int32Array(factCount + 1);
    this.applicable = new Int32Array(operators.costs.length);
    this.useless = new Uint8Array(operators.costs.length);
    this.goal = this.stateOf(task.goal);
    this.spare = this.blank();
    [this.watchers, this.seconds] = watchersOf(task);
    this.triggered = invert(rules.bodies, factCount);
    this.bodySizes = lengthsOf(rules.bodies);
    this.missing = this.bodySizes.slice();
    this.bodiless = rules.heads.filter((_, rule) => this.bodySizes[rule] === 0);
  }

  blank(): State {
    return new Int32Array((this.task.factCount + 31) >> 5);
  }

  initial(): State {
    return this.stateOf(this.task.init);
  }

  stateOf(facts: Iterable<number>): State {
    const state = this.blank();
    for (const fact of facts) state[fact >> 5]! |= 1 << fact;
    return state;
  }

  /** Lists a state's facts and works out its derived ones, and gives the effort. Conditions can only be tested in an opened state. */
  open(state: State): number {
    const { facts, width } = this;
    if (this.hasDerived) this.clearDerived(state);
    let count = 0;
    for (let word = 0; word < width; word++) {
      for (let bits = state[word]!; bits !== 0; ) {
        const bit = 31 - Math.clz32(bits);
        facts[count++] = (word << 5) + bit;
        bits ^= 1 << bit;
      }
    }
    this.factCount = count;
    if (this.hasDerived) this.derive(state);
    return this.factCount + this.task.negations.length + this.task.rules.bodies.items.length;
  }

  isGoal(state: State): boolean {
    const { goal } = this.task;
    for (let at = 0; at < goal.length; at++) if ((state[goal[at]! >> 5]! & (1 << goal[at]!)) === 0) return false;
    return true;
  }

  /** Fills `applicable` for the state that was last opened, and gives its length. */
  listApplicable(state: State): number {
    const { facts, factCount, applicable, useless } = this;
    const { starts, items } = this.watchers;
    const { starts: firstNeed, items: needs } = this.task.operators.needs;
    let count = 0;
    facts[factCount] = this.task.factCount;
    const { seconds } = this;
    let tested = factCount;
    for (let n = 0; n <= factCount; n++) {
      const end = starts[facts[n]! + 1]!;
      tested += end - starts[facts[n]!]!;
      for (let at = starts[facts[n]!]!; at < end; at++) {
        const operator = items[at]!;
        const second = seconds[operator]!;
        if (second >= 0 && (state[second >> 5]! & (1 << second)) === 0) continue;
        let need = firstNeed[operator]!;
        const last = firstNeed[operator + 1]!;
        while (need < last && (state[needs[need]! >> 5]! & (1 << needs[need]!)) !== 0) need++;
        if (need === last && useless[operator] === 0) applicable[count++] = operator;
      }
    }
    this.tested = tested;
    return count;
  }

  /** Writes the successor of an opened state to `next`, which is left unopened. */
  apply(state: State, operator: number, next: State): void {
    const { conditions, adds, deletes } = this.task.effects;
    const first = this.task.operators.firstEffect[operator]!;
    const last = this.task.operators.firstEffect[operator + 1]!;
    const { width, hasConditions } = this;
    for (let word = 0; word < width; word++) next[word] = state[word]!;
    if (this.hasDerived) this.clearDerived(next);
    for (let effect = first; effect < last; effect++) {
      if (hasConditions && !holds(state, conditions, effect)) continue;
      const { starts, items } = deletes;
      for (let at = starts[effect]!, end = starts[effect + 1]!; at < end; at++)
        next[items[at]! >> 5]! &= ~(1 << items[at]!);
    }
    for (let effect = first; effect < last; effect++) {
      if (hasConditions && !holds(state, conditions, effect)) continue;
      const { starts, items } = adds;
      for (let at = starts[effect]!, end = starts[effect + 1]!; at < end; at++)
        next[items[at]! >> 5]! |= 1 << items[at]!;
    }
  }

  /** Moves an opened state on by one step, and works out its derived facts. */
  take(state: State, operator: number): void {
    this.apply(state, operator, this.spare);
    state.set(this.spare);
    if (this.hasDerived) this.open(state);
  }

  private clearDerived(state: State): void {
    const { basicCount } = this.task;
    state[basicCount >> 5]! &= ~(-1 << basicCount);
    for (let word = this.width; word < state.length; word++) state[word] = 0;
  }

  private derive(state: State): void {
    const { negations, basicCount } = this.task;
    this.missing.set(this.bodySizes);
    for (let at = 0; at < this.bodiless.length; at++) this.assert(state, this.bodiless[at]!);
    let followed = 0;
    for (let at = 0; at < negations.length; at++) {
      const { fact, of } = negations[at]!;
      if (of >= basicCount) followed = this.followRules(state, followed);
      if ((state[of >> 5]! & (1 << of)) === 0) this.assert(state, fact);
    }
    this.followRules(state, followed);
  }

  /** Fires every rule that the facts from `from` on complete, and gives how many facts there then are. */
  private followRules(state: State, from: number): number {
    const { facts, missing } = this;
    const { starts, items } = this.triggered;
    const { heads } = this.task.rules;
    for (let n = from; n < this.factCount; n++) {
      for (let at = starts[facts[n]!]!, end = starts[facts[n]! + 1]!; at < end; at++) {
        if (--missing[items[at]!]! === 0) this.assert(state, heads[items[at]!]!);
      }
    }
    return this.factCount;
  }

  private assert(state: State, fact: number): void {
    if ((state[fact >> 5]! & (1 << fact)) !== 0) return;
    state[fact >> 5]! |= 1 << fact;
    this.facts[this.factCount++] = fact;
  }
}

export function holds(state: State, { starts, items }: Lists, list: number): boolean {
  for (let at = starts[list]!, end = starts[list + 1]!; at < end; at++) {
    if ((state[items[at]! >> 5]! & (1 << items[at]!)) === 0) return false;
  }
  return true;
}

/**
 * Lists each operator under the fact that the fewest others need, or under `factCount` if it needs none. Its second fact
 * is the next by that measure, or -1.
 */
function watchersOf({ factCount, operators }: Task): [Lists, Int32Array] {
  const { starts, items } = operators.needs;
  const count = operators.costs.length;
  const uses = tally(items, factCount + 1);
  uses[factCount] = items.length + 1;
  const watched = new Int32Array(count);
  const seconds = new Int32Array(count);

  function choose(operator: number): void {
    let rarest = factCount;
    let second = factCount;
    for (let at = starts[operator]!, end = starts[operator + 1]!; at < end; at++) {
      const fact = items[at]!;
      const used = uses[fact]!;
      if (used < uses[rarest]!) {
        second = rarest;
        rarest = fact;
      } else if (used < uses[second]!) second = fact;
    }
    watched[operator] = rarest;
    seconds[operator] = second === factCount ? -1 : second;
  }

  for (let operator = 0; operator < count; operator++) choose(operator);
  return [invert(singletons(watched), factCount + 1), seconds];
}
