// Lists of integers in flat arrays. A function is slow until it has run for a while, so the planner's stages share these few.

/** Many lists in one array: list `n` is `items` from `starts[n]` up to `starts[n + 1]`. */
export type Lists = { starts: Int32Array; items: Int32Array };

export class ListsBuilder {
  /** The list under way is whatever has been pushed here since the last `close`. */
  readonly items: number[] = [];
  readonly starts: number[] = [0];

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
  const inverse = { starts: tally(items, count + 1), items: new Int32Array(items.length) };
  const { starts: ends, items: holders } = inverse;
  for (let item = 1; item <= count; item++) ends[item]! += ends[item - 1]!;
  for (let list = starts.length - 2, at = items.length - 1; at >= 0; list--) {
    for (const first = starts[list]!; at >= first; at--) holders[--ends[items[at]!]!] = list;
  }
  return inverse;
}

/** How often each item below `count` occurs. */
export function tally(items: Int32Array, count: number): Int32Array {
  const counts = new Int32Array(count);
  for (let at = 0, end = items.length; at < end; at++) counts[items[at]!]!++;
  return counts;
}

export function lengthsOf({ starts }: Lists): Int32Array {
  const lengths = starts.slice(1);
  for (let list = 0, end = lengths.length; list < end; list++) lengths[list]! -= starts[list]!;
  return lengths;
}

export function includes({ starts, items }: Lists, list: number, item: number): boolean {
  for (let at = starts[list]!, end = starts[list + 1]!; at < end; at++) if (items[at] === item) return true;
  return false;
}

/** The numbers below `count`. */
export function sequence(count: number): Int32Array {
  const numbers = new Int32Array(count);
  for (let at = 0; at < count; at++) numbers[at] = at;
  return numbers;
}

/** Just one list. */
export function single(items: ArrayLike<number>): Lists {
  return { starts: Int32Array.of(0, items.length), items: new Int32Array(items) };
}

/** A list of its own for each item. */
export function singletons(items: Int32Array): Lists {
  return { starts: sequence(items.length + 1), items };
}

/** The chosen lists, with their items renamed, each once, and without those whose new name is -1. */
export function select(lists: Lists, chosen: Int32Array, renamed: Int32Array): Lists {
  const starts = new Int32Array(chosen.length + 1);
  if (lists.items.length === 0) return { starts, items: lists.items };
  const items: number[] = [];
  copyChosen(lists, chosen, renamed, starts, items);
  return { starts, items: new Int32Array(items) };
}

/** The loop stands alone, since its optimized code would be thrown away at any line after it that had not run yet. */
function copyChosen(
  { starts, items }: Lists,
  chosen: Int32Array,
  renamed: Int32Array,
  ends: Int32Array,
  into: number[],
): void {
  const lastIn = new Int32Array(renamed.length);
  for (let list = 1, count = chosen.length; list <= count; list++) {
    const source = chosen[list - 1]!;
    for (let at = starts[source]!, end = starts[source + 1]!; at < end; at++) {
      const item = renamed[items[at]!]!;
      if (item < 0 || lastIn[item] === list) continue;
      lastIn[item] = list;
      into.push(item);
    }
    ends[list] = into.length;
  }
}

/** Each list of `first`, followed by the other items of the same list of `second`. All items are below `count`. */
export function merge(first: Lists, second: Lists, count: number): Lists {
  if (second.items.length === 0) return first;
  const merged = new ListsBuilder();
  const lastIn = new Int32Array(count).fill(-1);

  function copy({ starts, items }: Lists, list: number): void {
    for (let at = starts[list]!, end = starts[list + 1]!; at < end; at++) {
      const item = items[at]!;
      if (lastIn[item] !== list) merged.items.push(item);
      lastIn[item] = list;
    }
  }

  for (let list = 0, end = first.starts.length - 1; list < end; list++) {
    copy(first, list);
    copy(second, list);
    merged.close();
  }
  return merged.build();
}

/** The lists of all the parts, in order. */
export function concat(parts: Lists[]): Lists {
  const starts = new Int32Array(parts.reduce((sum, part) => sum + part.starts.length - 1, 1));
  const items = new Int32Array(parts.reduce((sum, part) => sum + part.items.length, 0));
  let list = 0;
  for (const part of parts) {
    const offset = starts[list]!;
    starts.set(offset === 0 ? part.starts : part.starts.map((start) => start + offset), list);
    items.set(part.items, offset);
    list += part.starts.length - 1;
  }
  return { starts, items };
}
