// Promise 3: a check holds until its write is recorded.
import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { agent } from "../../agent.js";
import { UncertainError } from "../../core/errors.js";
import { memory } from "../../core/memory-journal.js";
import { program } from "../../strategies/program/index.js";
import { call, scripted } from "../../testing.js";
import { AMOUNT, bank, ID } from "../bank.fixture.js";
import { ended, forever, inTurn } from "../kitchen.fixture.js";
import { LockTable } from "./lock-table.js";

const together = (...calls) => program({ text: `await Promise.allSettled([${calls.join(", ")}]);` });
const slowly = async () => {
  for (let n = 0; n < 10; n++) await nextTurn();
};

/** A slow tool's function, and the most calls that were in it at once. */
function crowd() {
  const load = { now: 0, most: 0 };
  load.run = async () => {
    load.most = Math.max(load.most, ++load.now);
    await slowly();
    load.now -= 1;
  };
  return load;
}

test.each([
  ["an expression", 'calls("pay").length < 2'],
  ["a name that is computed", 'calls(["pay"][0]).length < 2'],
  ["a function", (_, context) => context.calls(["pay"][0]).length < 2],
])("a limit on calls() in %s holds in parallel, whatever the lock", async (_, rule) => {
  const b = bank();
  const tools = [b.tool("pay", ID, { requires: [rule], lock: "order(id)", run: slowly })];
  await agent({ tools, strategy: together(...[..."ABCD"].map((id) => `pay({ id: "${id}" })`)) }).run("Pay.");
  expect(b.order()).toHaveLength(2);
});

test("an approval rule on calls() holds in parallel", async () => {
  const b = bank();
  const tools = [b.tool("pay", {}, { approval: 'calls("pay").length > 0', run: slowly })];
  await agent({ tools, strategy: together("pay({})", "pay({})") }).run("Pay.");
  expect(b.order()).toEqual(["pay"]);
});

test.each([
  ["only ensure a fact", { ensures: ["f()"] }, { ensures: ["f()"] }, 2],
  ["require and ensure it", { requires: ["not f()"] }, { ensures: ["f()"] }, 1],
  ["lock different orders", { requires: ["not f()"], lock: 'order("1")' }, { ensures: ["f()"], lock: 'order("2")' }, 2],
  ["lock one order, as text and as a number", { lock: 'order("1")' }, { lock: "order(1)" }, 1],
  ["lock different kinds of thing", { requires: ["not f()"], lock: "a(1)" }, { ensures: ["f()"], lock: "b(2)" }, 1],
  ["do not both declare a lock", { requires: ["not f()"], lock: "a(1)" }, { ensures: ["f()"] }, 1],
])("of two writes that %s, %j %j, %i run at once", async (_, first, second, most) => {
  const [b, load] = [bank(), crowd()];
  const tools = [b.tool("one", {}, { ...first, run: load.run }), b.tool("two", {}, { ...second, run: load.run })];
  await agent({ tools, strategy: together("one({})", "two({})") }).run("Go.");
  expect(load.most).toBe(most);
});

test.each([
  ["a fact of the journal", ["not paid()"], 2],
  ["an expression that reads nothing", ["1 < 2"], 2],
  ["an expression that reads", ["balance({}) > 0"], 1],
  ["a function", [() => true], 1],
])("under %s, %j, %i runs write at once", async (_, requires, most) => {
  const [b, load] = [bank(), crowd()];
  const tools = [
    b.tool("balance", {}, { effect: "read", run: () => 1 }),
    b.tool("pay", {}, { requires, ensures: ["paid()"], run: load.run }),
  ];
  const ours = agent({ tools, strategy: together("pay({})") });
  await ours.decide("pay");
  await Promise.all([ours.run("Pay."), ours.run("Pay.")]);
  expect(load.most).toBe(most);
});

test("a write waits while an uncertain one may have made its precondition false", async () => {
  const b = bank();
  const once = { requires: ["not paid()"], ensures: ["paid()"], run: inTurn(new UncertainError("Lost."), "ok") };
  const ours = agent({ tools: [b.tool("pay", {}, once)], strategy: together("pay({})", "pay({})") });
  const { id, pending } = await ours.run("Pay.");
  await ours.settle(id, pending[0].id, "happened");
  expect(b.order()).toEqual(["pay"]);
});

function payer(run, more) {
  const tools = [bank().tool("pay", AMOUNT, { requires: ["open()"], run })];
  const model = scripted([call("pay", { amount: 1 }), "Paid."]);
  return agent({ tools, probes: { "open()": () => true }, model, ...more });
}

test("a wait beyond toolSeconds refuses, and an interrupted run lets go of its lock", async () => {
  const [journal, stop] = [memory(), new AbortController()];
  let holding: Promise<unknown>;
  await new Promise((began) => {
    const run = (_, { signal }) => new Promise((__, reject) => began(signal.addEventListener("abort", reject)));
    holding = payer(run, { journal }).run("Pay.", { signal: stop.signal });
  });
  const waited = await payer(forever, { journal, limits: { toolSeconds: 0.02 } }).run("Pay.");
  expect(waited.calls[0].error).toMatch(/held its lock/);
  stop.abort();
  await holding;
  expect(ended(await payer(() => "ok", { journal }).run("Pay."))).toBe("done");
});

test("the table never grants conflicting claims together, and grants every claim in the end", async () => {
  const lock = fc.record({ name: fc.constantFrom("a", "b", "c"), shared: fc.boolean() });
  const claims = fc.array(fc.uniqueArray(lock, { selector: ({ name }) => name }), { maxLength: 12 });
  const holds = async (all) => {
    const [table, held] = [new LockTable(), new Set()];
    const meet = (a, b) => a.some((x) => b.some((y) => x.name === y.name && !(x.shared && y.shared)));
    const use = async (locks) => {
      const { granted, release } = table.claim(locks);
      await granted;
      expect([...held].filter((other) => meet(locks, other))).toEqual([]);
      held.add(locks);
      await nextTurn();
      held.delete(locks);
      release();
    };
    await Promise.all(all.map(use));
  };
  await fc.assert(fc.asyncProperty(claims, holds), { seed: 3, numRuns: 200 });
});
