import fc from "fast-check";
import { expect, test } from "vitest";
import { Budget } from "../budget.js";
import { Heap } from "./heap.js";

test("items leave a heap by their keys, and then by their tie-breakers", () => {
  const entries = fc.uniqueArray(fc.tuple(fc.nat(9), fc.nat(99)), { selector: String, maxLength: 400, size: "max" });
  const sorts = fc.property(entries, (pushed) => {
    const heap = new Heap(new Budget(60, 1024));
    for (const [item, [key, tie]] of pushed.entries()) heap.push(item, key, tie);
    expect(pushed.map(() => pushed[heap.pop()])).toEqual(pushed.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]));
  });
  fc.assert(sorts, { seed: 7 });
});
