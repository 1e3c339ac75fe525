import { invert, type Lists } from "../lists.js";
import type { Relaxation } from "./relax.js";

/**
 * Neighbouring moves with the same needs, such as the drives from one place, become ready together. So an estimate
 * counts the needs of such a bundle only once.
 */
export type Bundles = {
  /** How many facts each bundle needs, and the most that any does. */
  sizes: Int32Array;
  largest: number;
  /** The bundles that need each fact. */
  users: Lists;
  gives: Lists;
  /** The move behind each item of `gives`. */
  givers: Int32Array;
  /** The bundles from this one on have only free moves. */
  firstFree: number;
};

export function bundleMoves({ needs, gives, owners, factCount }: Relaxation, firstFreeMove: number): Bundles {
  const { starts, items } = needs;
  const shared = { starts: new Int32Array(owners.length + 1), items: new Int32Array(items.length) };
  const firstGiven = new Int32Array(owners.length + 1);
  const sizes = new Int32Array(owners.length);
  const givers = new Int32Array(gives.items.length);
  let count = 0;
  let firstFree = 0;
  let largest = 0;

  function addMove(move: number): void {
    const first = starts[move]!;
    const size = starts[move + 1]! - first;
    let joins = move > 0 && move !== firstFreeMove && first - starts[move - 1]! === size;
    for (let at = first; joins && at < first + size; at++) joins = items[at] === items[at - size];
    if (move === firstFreeMove) firstFree = count;
    if (!joins) {
      const end = shared.starts[count++]!;
      for (let at = 0; at < size; at++) shared.items[end + at] = items[first + at]!;
      shared.starts[count] = end + size;
      sizes[count - 1] = size;
      largest = Math.max(largest, size);
    }
    firstGiven[count] = gives.starts[move + 1]!;
    for (let at = gives.starts[move]!; at < gives.starts[move + 1]!; at++) givers[at] = move;
  }

  for (let move = 0; move < owners.length; move++) addMove(move);
  const needed = {
    starts: shared.starts.subarray(0, count + 1),
    items: shared.items.subarray(0, shared.starts[count]),
  };
  return {
    sizes: sizes.subarray(0, count),
    largest,
    users: invert(needed, factCount),
    gives: { starts: firstGiven, items: gives.items.slice() },
    givers,
    firstFree,
  };
}
