import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { spaced, writeCall } from "./calls.js";
import { replyGrammar } from "./grammar.js";
import { accepts } from "./local.fixture.js";

const schema = z.toJSONSchema(z.object({ item: z.string(), shelf: z.enum(["top", "low"]).optional() }));
const tools = [{ name: "count", schema }];
const good = writeCall("count", { item: "milk" });
const fits = (schema, value) => accepts(replyGrammar({ tools: [], answer: { schema } }), spaced(value));

test.each([
  [good, true],
  [`Let me look. <b><tool\n${good}\n${good}`, true],
  ["Just words, and 1 < 2.", true],
  [writeCall("cuont", { item: "milk" }), false],
  [writeCall("count", {}), false],
  [writeCall("count", { item: 1 }), false],
  [writeCall("count", { item: "milk", shelf: "mid" }), false],
  [writeCall("count", { item: "milk", more: 1 }), false],
  ["<<tool_call>count(milk)", false],
  [`${good}\nObservation: 3`, false],
  [Array(9).fill(good).join("\n"), false],
])("the reply %j is allowed: %s", (reply, allowed) => {
  expect(accepts(replyGrammar({ tools, answer: "words" }), reply)).toBe(allowed);
});

test("a form allows its JSON or a call, and no words", () => {
  const grammar = replyGrammar({ tools, answer: { schema: { type: "integer" } } });
  expect(["12", good, "1.5", "twelve"].map((reply) => accepts(grammar, reply))).toEqual([true, true, false, false]);
});

test("any set of optional keys may be left out, and no required one", () => {
  const keys = ["a", 'b"\\', "c\n", "é"];
  const properties = Object.fromEntries(keys.map((key) => [key, { type: "null" }]));
  const property = fc.property(fc.subarray(keys), fc.subarray(keys), (required, given) => {
    const value = Object.fromEntries(given.map((key) => [key, null]));
    expect(fits({ type: "object", properties, required }, value)).toBe(required.every((key) => given.includes(key)));
  });
  fc.assert(property, { seed: 1 });
});

const tree = z.object({
  get kids() {
    return z.array(tree);
  },
});

test.each([
  ["a schema that refers to itself", tree, { kids: [{ kids: [] }] }, { kids: [{}] }],
  ["a union", z.union([z.number(), z.null()]), -1.5, "1"],
  ["a bounded array", z.array(z.boolean()).min(1).max(2), [true, false], []],
  ["a bounded string", z.string().max(2), "\n\u0001", "abc"],
  ["a string with a huge bound", z.string().max(1e6), "abc", 3],
  ["a tuple", z.tuple([z.string(), z.int()]), ["a", 1], [1, "a"]],
  ["a record", z.record(z.string(), z.int()), { a: 1, b: 2 }, { a: "1" }],
  ["an empty object", z.object({}), {}, { a: 1 }],
  ["anything, in an array", z.array(z.unknown()), [{ a: [null] }, "x"], {}],
])("%s is held to", (_, type, right, wrong) => {
  expect([right, wrong].map((value) => fits(z.toJSONSchema(type), value))).toEqual([true, false]);
});
