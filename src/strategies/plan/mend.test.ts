import { expect, test } from "vitest";
import { z } from "zod";
import { GRAMMAR_PROVIDER } from "../../core/model.js";
import { ended, inTurn, kitchen, milk } from "../../runtime/kitchen.fixture.js";
import { call, scripted } from "../../testing.js";
import { planSchema } from "./form.js";
import { plan } from "./index.js";

const CONTRACTS = { count: { ensures: ["counted(item)"] }, add: { requires: ["counted(item)"] } };
const COUNT = { title: "Count", tool: "fridge.count", args: milk };
const ADD = { title: "List", tool: "shopping.add", args: milk };
const ifLow = (resultOf) => ({ ...ADD, onlyIf: { resultOf, is: "<", value: 2 } });
const CONCEDE = { title: "Stop", tool: "concede", args: { answer: "The list is full." } };
const json = (...steps) => JSON.stringify({ steps });

async function planning(script, changes) {
  const model = { ...scripted(script), provider: GRAMMAR_PROVIDER };
  const made = kitchen([], { model, strategy: plan(), ...changes });
  return { ...made, outcome: await made.run("Restock"), requests: model.requests };
}

test("a step that gives a fact is moved before the step that needs it, and keeps its references", async () => {
  const { ran, requests } = await planning([json(ifLow(2), COUNT), "Listed"], CONTRACTS);
  expect(ran).toEqual(["fridge.count milk", "shopping.add milk"]);
  expect(requests).toHaveLength(2);
});

test("a call that is planned too early and again in its place runs once", async () => {
  const { ran } = await planning([json(ifLow(2), COUNT, ifLow(2)), "Listed"], CONTRACTS);
  expect(ran).toEqual(["fridge.count milk", "shopping.add milk"]);
});

test("a missing step is not added, and the model is told of it without the plan that it would copy", async () => {
  const { ran, requests } = await planning([json({ ...ADD, title: "Hasty" })], CONTRACTS);
  expect(ran).toEqual([]);
  expect(requests).toHaveLength(4);
  expect(requests[1].text).toContain('fridge.count({item: "milk"})');
  expect(requests[1].text).not.toContain("Hasty");
});

test("a write after a read that nothing uses waits until the model has seen the result", async () => {
  const guess = { ...ADD, args: { item: "what is low" } };
  const { ran, requests } = await planning([json(COUNT, guess), call("shopping.add", milk), "Listed"]);
  expect(ran).toEqual(["fridge.count milk", "shopping.add milk"]);
  expect(requests[1].tools).not.toContain("shopping_remove");
});

test("a write whose values are fixed choices runs as planned", async () => {
  const add = { input: z.object({ item: z.enum(["milk", "eggs"]) }) };
  expect((await planning([json(COUNT, ADD), "Listed"], { add })).ran).toContain("shopping.add milk");
});

test("a revision can give up, and then runs none of its steps", async () => {
  const { outcome, ran } = await planning([json(ADD), json(ADD, CONCEDE)], { add: { run: inTurn(new Error("Full")) } });
  expect(ended(outcome)).toBe("incomplete/conceded");
  expect(ran).toEqual(["shopping.add milk"]);
});

test("only a revision's schema has a step for giving up", () => {
  expect(JSON.stringify(planSchema([], true))).toContain("concede");
  expect(JSON.stringify(planSchema([]))).not.toContain("concede");
});

test("a mended plan goes on as it was after a pause", async () => {
  const add = { ...CONTRACTS.add, approval: true };
  const { outcome, approve, ran } = await planning([json(ADD), json(ifLow(2), COUNT), "Listed"], { ...CONTRACTS, add });
  expect(ended(await approve(outcome.id))).toBe("done");
  expect(ran).toEqual(["fridge.count milk", "shopping.add milk"]);
});
