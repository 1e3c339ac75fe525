// The joins that find every way to match a list of patterns against relations.
import type { Index, Relation, Values } from "./relation.js";

export type Pattern = { relation: Relation; slots: number[] };

/** A variable: its slot, the objects of its type, and a 1 for each of them. */
export type Unknown = { slot: number; members: Relation; allows: Uint8Array };

/** One pattern of a join, which tries the rows that fit the slots filled before it. */
class Step {
  readonly pattern: Pattern;
  /** Only the rows from `from` up to `to` count. */
  from = 0;
  to = 0x3fffffff;
  private row = -1;
  /** A step that fills nothing only tests, and needs no index. */
  private readonly index: Index | undefined;
  private readonly keySlots: number[] = [];
  /** The columns that fill a slot. With no `allows`, an earlier column filled it, and the two must agree. */
  private readonly fills: { column: number; slot: number; allows: Uint8Array | undefined }[] = [];

  /** Takes the variables that it fills out of `open`. */
  constructor(pattern: Pattern, open: Map<number, Unknown>) {
    const keyColumns: number[] = [];
    pattern.slots.forEach((slot, column) => {
      if (open.has(slot) || this.fills.some((fill) => fill.slot === slot)) {
        this.fills.push({ column, slot, allows: open.get(slot)?.allows });
        open.delete(slot);
      } else {
        keyColumns.push(column);
        this.keySlots.push(slot);
      }
    });
    this.pattern = pattern;
    this.index = this.fills.length > 0 ? pattern.relation.indexOn(keyColumns) : undefined;
  }

  start(values: Values): void {
    const { index, pattern, keySlots } = this;
    this.row = index ? index.newest(values, keySlots) : pattern.relation.find(values, keySlots);
  }

  advance(values: Values): boolean {
    if (this.row < this.from) return false;
    const { fills, index } = this;
    const { cells, width } = this.pattern.relation.table;
    while (this.row >= this.from) {
      const { row } = this;
      this.row = index ? index.older[row]! : -1;
      let fits = row < this.to;
      for (let at = 0; fits && at < fills.length; at++) {
        const { column, slot, allows } = fills[at]!;
        const object = cells[row * width + column]!;
        fits = allows === undefined ? values[slot] === object : allows[object] === 1;
        values[slot] = object;
      }
      if (fits) return true;
    }
    return false;
  }
}

/** Tries that `next` makes before it reports `busy`. */
export const BATCH = 2000;

/** Fills the slots of `unknowns` in every way that matches all the patterns. */
export class Join {
  readonly steps: Step[] = [];
  private readonly values: Values;
  private depth = -1;
  private pending = false;

  /** It starts from the pattern `first`, if one is given, and goes on with whichever leaves the least open. */
  constructor(values: Values, unknowns: Unknown[], patterns: Pattern[], first?: Pattern) {
    this.values = values;
    const open = new Map(unknowns.map((unknown) => [unknown.slot, unknown]));
    const left = new Set(patterns);
    while (left.size > 0) {
      const pattern = first && left.has(first) ? first : narrowest(left, open);
      left.delete(pattern);
      this.steps.push(new Step(pattern, open));
    }
    for (const { slot, members } of open.values())
      this.steps.push(new Step({ relation: members, slots: [slot] }, open));
  }

  start(): void {
    this.pending = this.steps.length === 0;
    this.depth = this.pending ? -1 : 0;
    this.steps[0]?.start(this.values);
  }

  /** After `busy`, ask again: a join can search for long without a match, and its caller may have to yield. */
  next(): "match" | "busy" | "done" {
    const { steps, values } = this;
    for (let tries = 0; this.depth >= 0; tries++) {
      if (tries === BATCH) return "busy";
      if (!steps[this.depth]!.advance(values)) this.depth--;
      else if (this.depth === steps.length - 1) return "match";
      else steps[++this.depth]!.start(values);
    }
    // With nothing to match there is exactly one way.
    const { pending } = this;
    this.pending = false;
    return pending ? "match" : "done";
  }
}

/** A pure test comes first, then a pattern tied to what is known, and a product with unrelated facts last. */
function narrowest(patterns: Set<Pattern>, open: Map<number, Unknown>): Pattern {
  let best: Pattern | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (const pattern of patterns) {
    const { slots, relation } = pattern;
    let unknown = 0;
    for (let at = 0; at < slots.length; at++) if (open.has(slots[at]!)) unknown++;
    if (unknown === 0) return pattern;
    const rows = (relation.table.size + 1) ** (unknown / slots.length) * (unknown === slots.length ? 1000 : 1);
    if (rows < least) {
      best = pattern;
      least = rows;
    }
  }
  return best!;
}
