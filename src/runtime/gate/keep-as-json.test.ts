import fc from "fast-check";
import { expect, test } from "vitest";
import { keepAsJson } from "./keep-as-json.js";

test("what JSON can hold is kept just as the journal will give it back", () => {
  const values = [fc.string(), fc.integer(), fc.constantFrom(-0, null, undefined, new Date(0), () => {})];
  const key = fc.oneof(fc.string(), fc.constantFrom("__proto__", "toJSON", "1"));
  const property = fc.property(
    fc.anything({ values, key, withSparseArray: true, withNullPrototype: true }),
    (value) => {
      expect(JSON.stringify(keepAsJson(value))).toBe(JSON.stringify(value) ?? "null");
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a small Buffer is a list of numbers, as in JSON", () => {
  expect(keepAsJson(Buffer.from("hi"))).toEqual({ type: "Buffer", data: [104, 105] });
});

test("a large Buffer is base64 wherever it stands, with only its own bytes", () => {
  const bytes = Buffer.alloc(100_000, "abcdefg").subarray(3);
  const kept = { type: "Buffer", base64: bytes.toString("base64") };
  expect(keepAsJson([{ file: new Map([["a", bytes]]) }, new Uint8Array(bytes)])).toEqual([{ file: { a: kept } }, kept]);
});

test("a value that appears twice is kept twice, and one that holds itself is refused", () => {
  const part = new Set<unknown>();
  expect(keepAsJson([part, part])).toEqual([[], []]);
  expect(() => keepAsJson(part.add(part))).toThrow(/circular/);
});

test("a small value that unfolds into a huge one is refused", () => {
  let value: unknown = "x".repeat(1000);
  for (let n = 0; n < 60; n++) value = [value, value];
  expect(() => keepAsJson(value)).toThrow(/over 64000000 characters/);
});
