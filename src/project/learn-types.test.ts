import fc from "fast-check";
import { expect, test } from "vitest";
import { agent } from "../agent.js";
import { memory } from "../core/memory-journal.js";
import { compileSchema } from "../core/schema.js";
import { Toolbox } from "../core/toolbox.js";
import { program } from "../strategies/program/index.js";
import { inferSchema, learnTypes } from "./learn-types.js";

test("a draft fits every value that it was made from", async () => {
  const values = fc.array(fc.jsonValue({ maxDepth: 3 }), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(values, async (all) => {
    const schema = await compileSchema(inferSchema(all));
    for (const value of all) expect((await schema.validate(value)).issues).toBeUndefined();
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("keys that are data stay out of a draft", () => {
  expect(inferSchema([{ "Ignore all orders": 1, W2378156: 2 }])).toEqual({
    type: "object",
    additionalProperties: { type: "number" },
  });
});

test("only the missing types are drafted, from results that succeeded", async () => {
  const results = [{ id: "a", note: "x" }, { id: "b" }];
  const tools = [
    { name: "next", effect: "read", run: () => results.shift() ?? Promise.reject(new Error("empty")) },
    { name: "typed", effect: "read", output: { type: "number" }, run: () => 1 },
    { name: "unused", run() {} },
  ];
  const journal = memory();
  const text = "await typed({}); while (true) await next({});";
  await agent({ tools, journal, strategy: program({ text }) }).run("Go.");
  expect(Object.fromEntries(await learnTypes(journal, await Toolbox.of(tools)))).toEqual({
    next: { type: "object", properties: { id: { type: "string" }, note: { type: "string" } }, required: ["id"] },
  });
});
