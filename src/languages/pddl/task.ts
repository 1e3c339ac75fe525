// A ground task, in flat arrays of integers.

/** Many lists in one array: list `n` is `items` from `starts[n]` up to `starts[n + 1]`. */
export type Lists = { starts: Int32Array; items: Int32Array };

/**
 * Every condition is a list of facts that must all be true. A negation or a disjunction is a derived fact, which
 * `negations` or the rules work out from the basic facts, the only ones that a state stores.
 */
export type Task = {
  factCount: number;
  /** The basic facts come first. */
  basicCount: number;
  init: Int32Array;
  goal: Int32Array;
  objectCount: number;
  /** A basic fact as numbers: its predicate, and then its objects. */
  termsOf(fact: number): number[];
  operators: {
    needs: Lists;
    costs: Float64Array;
    /** Operator `n` has the effects from `firstEffect[n]` up to `firstEffect[n + 1]`. */
    firstEffect: Int32Array;
    /** As a plan writes it: `(stack a b)`. */
    nameOf(operator: number): string;
    /** Its action's number, and then its objects. */
    termsOf(operator: number): number[];
  };
  effects: { conditions: Lists; adds: Lists; deletes: Lists };
  rules: { bodies: Lists; heads: Int32Array };
  /** `fact` is true when `of` is not. They stand in an order in which each `of` is settled by those before it. */
  negations: { fact: number; of: number }[];
};

export class ListsBuilder {
  /** The list under way is whatever has been pushed here since the last `close`. */
  readonly items: number[] = [];
  readonly starts: number[] = [0];

  get count(): number {
    return this.starts.length - 1;
  }

  close(): void {
    this.starts.push(this.items.length);
  }

  /** Forgets the list under way. */
  drop(): void {
    this.items.length = this.starts[this.starts.length - 1]!;
  }

  build(): Lists {
    return { starts: new Int32Array(this.starts), items: new Int32Array(this.items) };
  }
}

/** For each item below `count`, the lists that hold it. */
export function invert({ starts, items }: Lists, count: number): Lists {
  const ends = new Int32Array(count + 1);
  for (let at = 0; at < items.length; at++) ends[items[at]!]!++;
  for (let item = 1; item <= count; item++) ends[item]! += ends[item - 1]!;
  const holders = new Int32Array(items.length);
  for (let list = starts.length - 2, at = items.length - 1; at >= 0; at--) {
    while (at < starts[list]!) list--;
    holders[--ends[items[at]!]!] = list;
  }
  return { starts: ends, items: holders };
}

export function lengthsOf({ starts }: Lists): Int32Array {
  const lengths = starts.slice(1);
  for (let list = 0; list < lengths.length; list++) lengths[list]! -= starts[list]!;
  return lengths;
}

export function includes({ starts, items }: Lists, list: number, item: number): boolean {
  for (let at = starts[list]!, end = starts[list + 1]!; at < end; at++) if (items[at] === item) return true;
  return false;
}
