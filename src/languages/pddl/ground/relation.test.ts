import fc from "fast-check";
import { expect, test } from "vitest";
import { Budget } from "../budget.js";
import { Relation } from "./relation.js";

const rows = fc.array(fc.tuple(fc.nat(9), fc.nat(9)), { maxLength: 200, size: "max" });

test.each([
  ["few objects", 10],
  ["too many objects for a place each", 10_000],
])("a relation over %s numbers its rows in the order that they came", (_, objectCount) => {
  const numbers = fc.property(rows, rows, (added, sought) => {
    const relation = new Relation(2, new Budget(60, 1024), objectCount);
    const known = [...new Set(added.map(String))];
    const numberOf = (row: number[]) => known.indexOf(String(row));
    expect(added.map((row) => relation.add(row, [0, 1]))).toEqual(added.map(numberOf));
    expect(sought.map((row) => relation.find(row, [0, 1]))).toEqual(sought.map(numberOf));
  });
  fc.assert(numbers, { seed: 7 });
});
