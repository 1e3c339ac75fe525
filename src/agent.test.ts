import * as ai7 from "ai";
import * as ai6 from "ai6";
import { expect, test } from "vitest";
import { z } from "zod";
import { agent } from "./agent.js";
import { ended, inTurn, kitchen, milk } from "./runtime/kitchen.fixture.js";
import { call, scripted } from "./testing.js";

const add = call("shopping.add", milk);

test.each([
  ["6", ai6],
  ["7", ai7],
])("tools of the AI SDK %s work as they are", async (_, ai) => {
  const tools = {
    double: ai.tool({ inputSchema: z.object({ n: z.number() }), execute: async ({ n }) => n * 2 }),
    pay: ai.tool({
      inputSchema: ai.jsonSchema({ type: "object", properties: { n: { type: "number" } } }),
      needsApproval: ({ n }) => n > 100,
      execute: async () => "paid",
    }),
  };
  const model = scripted([call("double", { n: 21 }), call("pay", { n: 42 }), call("pay", { n: 420 })]);
  const outcome = await agent({ model, tools }).run("Pay.");
  expect(model.requests[2].text).toMatch(/\n42\n.*paid/s);
  expect(outcome.pending.map(({ args }) => args)).toEqual([{ n: 420 }]);
});

test("an agent is a tool inside the caller's run, where its write can wait for approval", async () => {
  const shopper = kitchen([add, "Milk is listed."], { add: { approval: true } });
  const model = scripted([call("shopper", { goal: "List milk." }), "All done."]);
  const boss = agent({ model, tools: [shopper.asTool({ name: "shopper", description: "Keeps the list" })] });
  const paused = await boss.run("Restock.");
  expect(paused.pending.map(({ tool }) => tool)).toEqual(["shopping.add"]);
  expect([ended(await boss.approve(paused.id)), shopper.ran]).toEqual(["done", ["shopping.add milk"]]);
  expect(model.requests[1].text).toMatch(/Milk is listed/);
});

test("an inner agent's failed write keeps the caller from being done, and its goal lends no trust", async () => {
  const through = (options) => {
    const tools = [kitchen([add, "Listed."], options).asTool({ name: "shopper", description: "Keeps the list" })];
    return agent({ model: scripted([call("shopper", { goal: "List milk." }), "Done."]), tools }).run("Restock.");
  };
  expect(ended(await through({ add: { run: inTurn(new Error("locked")) } }))).toBe("incomplete/unverified");
  expect(ended(await through({ add: { trusted: ["item"] } }))).toBe("paused/approval");
});

test("events stream in order, with the words as a draft before the audit", async () => {
  const heard = [];
  await kitchen([add, "Listed."]).run("List.", { onEvent: ({ type }) => heard.push(type) });
  expect(heard.join(" ")).toBe("start page ask intent result draft ask verdict stop");
});

test("the same id twice is one run, and input reaches the tools", async () => {
  const k = kitchen([add, "Listed."], { add: { run: (_, { input }) => `for ${input.user}` } });
  const options = { id: "monday", input: { user: "ann" } };
  expect(await k.run("List.", options)).toEqual(await k.run("List.", options));
  expect([k.ran.length, k.model.requests[1].text.includes("for ann")]).toEqual([1, true]);
});

test("slips are named", async () => {
  expect(() => agent({ tool: [] })).toThrow(/Did you mean "tools"/);
  expect(() => agent({ limits: { turns: Number.POSITIVE_INFINITY } })).toThrow(/limits.turns/);
  await expect(agent({ model: "openai/gpt" }).run("Hi.")).rejects.toThrow(/AI SDK language model/);
  await expect(agent({}).run("Hi.")).rejects.toThrow(/needs a model/);
  await expect(agent({}).resume("nope")).rejects.toMatchObject({ code: "not-found" });
});
