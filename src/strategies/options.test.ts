import { expect, test } from "vitest";
import { formal, grounded, hybrid, plan, planOnly, program, react, reflect, verify } from "../index.js";

test.each([
  ["review", () => plan({ reveiw: true })],
  ["require", () => planOnly({ requires: [] })],
  ["review", () => formal({ reveiw: true })],
  ["review", () => program({ reveiw: true })],
  ["depth", () => hybrid({ dept: 1 })],
  ["retries", () => verify(react(), { retrys: 1 })],
  ["scope", () => reflect(react(), { scop: "a" })],
  ["candidates", () => grounded({ candidate: [] })],
])("a slip for the option %s is refused, and not dropped", (meant, make) => {
  expect(make).toThrow(`Did you mean "${meant}"?`);
});
