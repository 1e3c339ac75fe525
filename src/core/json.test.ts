import fc from "fast-check";
import { expect, test } from "vitest";
import { isInexactNumber, parseJson } from "./json.js";

test.each([
  "9007199254740993",
  "-9130000000000000517",
  "9130000000000000000",
  "0.1234567890123456789",
  "12345678901.23456789",
  "1e400",
  "1E-400",
])("the number %s is kept as written", (written) => {
  expect(parseJson(`{"a": [${written}]}`)).toEqual({ a: [written] });
});

test.each(["9007199254740991", "3.10", "0.1", "1.5000000000000000000", "0.0000000000000000", "1e300", "-2.5E-101"])(
  "the number %s stays a number",
  (written) => {
    expect(parseJson(`[${written}]`)).toEqual([Number(written)]);
  },
);

test("digits inside a string are left alone, also after an escaped quote or backslash", () => {
  const value = { 'a"9130000000000000517': 'x\\" 9130000000000000517 \\' };
  expect(parseJson(JSON.stringify(value))).toEqual(value);
});

test.each(["{9130000000000000517: 1}", "[09130000000000000517]", "[1"])("%s is still not JSON", (text) => {
  expect(parseJson(text)).toBeUndefined();
});

test("every fraction that JavaScript prints is read back as itself", () => {
  const fractions = fc.double({ noNaN: true, min: -1e15, max: 1e15 });
  fc.assert(
    fc.property(fractions, (value) => parseJson(String(value)) === value),
    { seed: 1, numRuns: 2000 },
  );
});

test("every whole number keeps its digits", () => {
  fc.assert(
    fc.property(fc.bigInt(), (value) => String(parseJson(String(value))) === String(value)),
    { seed: 1, numRuns: 2000 },
  );
});

test.each(["", "abc", "1234567890123456789x", "1.2.3.4.5.6.7.8.9.0"])("the text %j is no inexact number", (text) => {
  expect(isInexactNumber(text)).toBe(false);
});
