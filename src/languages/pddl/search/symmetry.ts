// Objects that the task treats alike, such as ten equal crates, multiply the states and add nothing to try. Here such
// objects get the same colour while the same facts hold of them, and steps or states that agree in their colours count
// as one. Colours are hashes, so a search that uses them can miss a plan.
import type { Budget } from "../budget.js";
import { Table } from "../table.js";
import { type Lists, ListsBuilder, type Task } from "../task.js";
import type { Space } from "./space.js";

/** The terms of each basic fact and operator, and each object's colour before any state is looked at. */
export type Likeness = { facts: Lists; operators: Lists; colours: Int32Array };

/** Gives `undefined` if no two objects are alike, or if rules or conditional effects might tell them apart. */
export function findLikeness(task: Task): Likeness | undefined {
  if (task.rules.heads.length > 0 || task.effects.conditions.items.length > 0) return undefined;
  const { needs, costs, termsOf } = task.operators;
  const facts = listTerms(task.basicCount, task.termsOf);
  const roles = new Int32Array(task.factCount);
  for (const [role, items] of [needs.items, task.effects.adds.items, task.goal].entries()) {
    for (let at = 0, weight = mix(role + 1); at < items.length; at++) roles[items[at]!]! += weight;
  }
  for (const { fact, of } of task.negations) roles[of]! += mix(roles[fact]!);
  const colours = new Int32Array(task.objectCount);
  for (let fact = 0; fact < task.basicCount; fact++) tint(colours, facts, fact, roles[fact]!);
  const operators = listTerms(costs.length, termsOf);
  for (let operator = 0; operator < costs.length; operator++) tint(colours, operators, operator, ~costs[operator]!);
  const used = colours.filter((colour) => colour !== 0);
  return new Set(used).size < used.length ? { facts, operators, colours } : undefined;
}

/** One search's memory of the states that it has met, up to symmetry. */
export class Symmetry {
  private readonly space: Space;
  private readonly likeness: Likeness;
  private readonly colours: Int32Array;
  private readonly seen: Table;
  private readonly key = new Int32Array(1);
  /** A hash set of one state's steps. Each slot has, side by side: the state that last used it, and a step's hash. */
  private readonly slots: Int32Array;

  constructor(space: Space, likeness: Likeness, budget: Budget) {
    this.space = space;
    this.likeness = likeness;
    this.colours = likeness.colours.slice();
    this.seen = new Table(1, budget);
    this.slots = new Int32Array(2 * slotsFor(space.applicable.length));
  }

  /** Colours the objects for the state that was last opened, and says whether it is the first of its kind. */
  addState(): boolean {
    const { colours, key, seen } = this;
    const { facts } = this.likeness;
    const { facts: held, factCount, task } = this.space;
    colours.set(this.likeness.colours);
    let count = 0;
    while (count < factCount && held[count]! < task.basicCount) tint(colours, facts, held[count++]!, 0);
    key[0] = 0;
    for (let at = 0; at < count; at++) key[0] += this.hash(facts, held[at]!);
    const known = seen.size;
    return seen.add(key) === known;
  }

  /** Of the first `count` applicable steps from that state, keeps the first of each kind. Gives how many are left. */
  thinSteps(count: number): number {
    const { slots } = this;
    const { applicable } = this.space;
    const state = this.seen.size;
    const mask = slotsFor(count) - 1;
    let kept = 0;
    for (let at = 0; at < count; at++) {
      const hash = this.hash(this.likeness.operators, applicable[at]!);
      let slot = hash & mask;
      while (slots[2 * slot] === state && slots[2 * slot + 1] !== hash) slot = (slot + 1) & mask;
      if (slots[2 * slot] === state) continue;
      slots[2 * slot] = state;
      slots[2 * slot + 1] = hash;
      applicable[kept++] = applicable[at]!;
    }
    return kept;
  }

  private hash({ starts, items }: Lists, list: number): number {
    let hash = mix(items[starts[list]!]! + 1);
    for (let at = starts[list]! + 1; at < starts[list + 1]!; at++) hash = mix((hash + this.colours[items[at]!]!) | 0);
    return hash;
  }
}

function slotsFor(count: number): number {
  return 2 << (32 - Math.clz32(count));
}

function listTerms(count: number, termsOf: Task["termsOf"]): Lists {
  const lists = new ListsBuilder();
  for (let list = 0; list < count; list++) {
    const terms = termsOf(list);
    for (let at = 0; at < terms.length; at++) lists.items.push(terms[at]!);
    lists.close();
  }
  return lists.build();
}

/** Adds to the colour of each object in a list of terms a hash of the list with that object blanked out. */
function tint(colours: Int32Array, { starts, items }: Lists, list: number, salt: number): void {
  const first = starts[list]!;
  const end = starts[list + 1]!;
  const head = mix((mix(salt) + items[first]! + 1) | 0);
  for (let own = first + 1; own < end; own++) {
    let hash = head;
    for (let at = first + 1; at < end; at++) hash = mix((hash + (items[at] === items[own] ? -1 : items[at]!)) | 0);
    colours[items[own]!]! += hash;
  }
}

function mix(number: number): number {
  const half = Math.imul(number ^ (number >>> 16), 0x45d9f3b);
  const whole = Math.imul(half ^ (half >>> 15), -0x61c8864f);
  return whole ^ (whole >>> 14);
}
