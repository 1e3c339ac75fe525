import fc from "fast-check";
import { expect, test } from "vitest";
import { spansOf } from "./spans";

test("a wait for a person takes no room, and calls in flight together count each other", () => {
  const rows = [
    { start: 0, end: 10 },
    { start: 5, end: 20 },
    { start: 9000, end: null },
  ];
  expect(spansOf(rows, 9020)).toEqual([
    { left: 0, width: 0.25, beside: 1 },
    { left: 0.125, width: 0.375, beside: 1 },
    { left: 0.5, width: 0.5, beside: 0 },
  ]);
});

test("two bars overlap exactly when their rows did", () => {
  const row = fc.tuple(fc.nat(100), fc.integer({ min: 1, max: 30 })).map(([start, ms]) => ({ start, end: start + ms }));
  const property = fc.property(fc.array(row, { minLength: 2 }), (rows) => {
    const [a, b] = spansOf(rows, 0);
    const shared = Math.min(a.left + a.width, b.left + b.width) - Math.max(a.left, b.left);
    expect(shared > 1e-9).toBe(rows[0].start < rows[1].end && rows[1].start < rows[0].end);
  });
  fc.assert(property, { seed: 1 });
});
