// Objects that the task treats alike, such as ten equal crates, multiply the states and add nothing to try. Here such
// objects get the same colour while the same facts hold of them, and steps or states that agree in their colours count
// as one. Colours are hashes, so a search that uses them can miss a plan.
import type { Budget } from "../budget.js";
import { type Lists, ListsBuilder } from "../lists.js";
import { Table } from "../table.js";
import type { Task } from "../task.js";
import type { Space } from "./space.js";

export type Likeness = {
  /** The terms of each basic fact, and of each operator. */
  facts: Lists;
  operators: Lists;
  /** Each object's colour before any state is looked at. */
  colours: Int32Array;
  /** Beside each term of `facts`, what the fact adds to that object's colour while it holds. */
  tints: Int32Array;
};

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
  const tints = new Int32Array(facts.items.length);
  for (let fact = 0; fact < task.basicCount; fact++) tint(colours, facts, fact, roles[fact]!, tints);
  if (!hasTwins(colours)) return undefined;
  const operators = listTerms(costs.length, termsOf);
  for (let operator = 0; operator < costs.length; operator++) tint(colours, operators, operator, ~costs[operator]!);
  return hasTwins(colours) ? { facts, operators, colours, tints } : undefined;
}

function hasTwins(colours: Int32Array): boolean {
  const used = colours.filter((colour) => colour !== 0);
  return new Set(used).size < used.length;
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
    const { facts, tints } = this.likeness;
    const { starts, items } = facts;
    const { facts: held, factCount, task } = this.space;
    colours.set(this.likeness.colours);
    let count = 0;
    for (; count < factCount && held[count]! < task.basicCount; count++) {
      const end = starts[held[count]! + 1]!;
      for (let at = starts[held[count]!]! + 1; at < end; at++) colours[items[at]!]! += tints[at]!;
    }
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
    const { colours } = this;
    let hash = items[starts[list]!]!;
    for (let at = starts[list]! + 1, end = starts[list + 1]!; at <= end; at++) {
      hash = Math.imul(hash + 1, -0x61c8864f);
      hash ^= hash >>> 15;
      if (at < end) hash ^= colours[items[at]!]!;
    }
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

/** Adds to the colour of each object in a list of terms a hash of the list with that object blanked out, and notes it in `tints`. */
function tint(colours: Int32Array, { starts, items }: Lists, list: number, salt: number, tints?: Int32Array): void {
  const first = starts[list]!;
  const end = starts[list + 1]!;
  const head = mix((mix(salt) + items[first]! + 1) | 0);
  for (let own = first + 1; own < end; own++) {
    let hash = head;
    for (let at = first + 1; at < end; at++) hash = mix((hash + (items[at] === items[own] ? -1 : items[at]!)) | 0);
    colours[items[own]!]! += hash;
    if (tints) tints[own] = mix(~hash);
  }
}

function mix(number: number): number {
  const half = Math.imul(number ^ (number >>> 16), 0x45d9f3b);
  const whole = Math.imul(half ^ (half >>> 15), -0x61c8864f);
  return whole ^ (whole >>> 14);
}
