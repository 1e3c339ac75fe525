import { describe, expect, test } from "vitest";
import { agent } from "../../agent.js";
import { memory } from "../../core/memory-journal.js";
import { plan } from "../../strategies/plan/index.js";
import { program } from "../../strategies/program/index.js";
import { until } from "../../strategies/until/index.js";
import { call, scripted } from "../../testing.js";
import { AMOUNT, bank, ID, steps } from "../bank.fixture.js";
import { ended, inTurn } from "../kitchen.fixture.js";

const busy = new Error("Busy.");

function trip(strategy, { failures = 1, taxi, ...more } = {}) {
  const b = bank();
  const counter = (from) => () => from++;
  const next = counter(1);
  const tools = [
    b.tool("price", {}, { effect: "read", run: counter(10) }),
    b.tool("pay", AMOUNT),
    b.tool("book", {}, { undo: "cancel({ id: result })", run: () => `B${next()}` }),
    b.tool("cancel", ID),
    b.tool("tell", ID),
    b.tool("taxi", ID, { run: inTurn(...Array(failures).fill(busy), "ok"), ...taxi }),
  ];
  return { b, tools, ...agent({ tools, strategy, ...more }) };
}

const PRICE = { id: "cost", call: "price({})" };
const PAY = "pay({ amount: cost })";
const BOOK = { id: "booked", call: "book({})" };
const TAXI = "taxi({ id: booked })";
const saved = (...all) => plan({ text: steps(...all) });

describe("a retried plan", () => {
  test("keeps what stands, and does again what was undone with what used its result", async () => {
    const t = trip(saved(PRICE, PAY, BOOK, "tell({ id: booked })", TAXI));
    expect(ended(await t.retry((await t.run("Go.")).id))).toBe("done");
    expect(t.b.got("pay")).toEqual([{ amount: 10 }]);
    expect(t.b.got("tell")).toEqual([{ id: "B1" }, { id: "B2" }]);
  });

  test("rolls back again if it fails again, and can be retried again", async () => {
    const t = trip(saved(PRICE, PAY, BOOK, TAXI), { failures: 2 });
    const { id } = await t.run("Go.");
    expect(ended(await t.retry(id))).toBe("incomplete/failed");
    expect(ended(await t.retry(id))).toBe("done");
    await t.retry(id);
    expect(t.b.order().join(" ")).toBe("price pay book taxi cancel book taxi cancel book taxi");
  });

  test("reads afresh what it failed on", async () => {
    const t = trip(saved("pay({ amount: 1 })", { ...PRICE, expect: "result > 10" }, PAY));
    await t.retry((await t.run("Go.")).id);
    expect(t.b.got("pay")).toEqual([{ amount: 1 }, { amount: 11 }]);
  });

  test("makes only the rounds of a loop that are left, though they are equal", async () => {
    const t = trip(saved({ for: "n of [1, 2, 3]", call: 'taxi({ id: "A" })' }), {
      taxi: { run: inTurn("ok", busy, "ok") },
    });
    await t.retry((await t.run("Go.")).id);
    expect(t.b.order()).toHaveLength(4);
  });

  test("makes each of several equal writes once, also after a rollback", async () => {
    const t = trip(saved(BOOK, { for: "n of [1, 2, 3]", call: 'taxi({ id: "A" })' }), {
      taxi: { run: inTurn("ok", busy, "ok") },
    });
    await t.retry((await t.run("Go.")).id);
    expect(t.b.got("taxi")).toHaveLength(4);
  });

  test("keeps the read that a standing write used, though it came after a write that was undone", async () => {
    const t = trip(saved(BOOK, PRICE, PAY, TAXI));
    await t.retry((await t.run("Go.")).id);
    expect(t.b.got("pay")).toEqual([{ amount: 10 }]);
  });

  test("pauses for an approval and goes on", async () => {
    const t = trip(saved(BOOK, TAXI), { taxi: { approval: true } });
    const { id } = await t.approve((await t.run("Go.")).id);
    expect(ended(await t.retry(id))).toBe("paused/approval");
    expect(ended(await t.approve(id))).toBe("done");
    expect(t.b.got("book")).toHaveLength(2);
  });

  test("that a model wrote and revised needs no model, and redoes the first plan's undone write", async () => {
    const journal = memory();
    const model = scripted([steps(BOOK, TAXI), steps(TAXI), call("concede", { answer: "No." })]);
    const t = trip(plan(), { failures: 2, model, journal });
    const { id } = await t.run("Go.");
    expect(ended(await agent({ tools: t.tools, strategy: plan(), journal }).retry(id))).toBe("done");
    expect(t.b.got("taxi").at(-1)).toEqual({ id: "B2" });
  });

  test("still has to pass the run's check", async () => {
    const t = trip(until(saved(BOOK, TAXI), () => false));
    expect(ended(await t.retry((await t.run("Go.")).id))).toBe("incomplete/unverified");
  });
});

test("a retried program keeps its writes, its reads that fed them, and its answers from the model", async () => {
  const text =
    'await pay({ amount: await price({}) }); await tell({ id: await ask("Whom?") }); await taxi({ id: "A" });';
  const model = scripted(["ann", "bo"]);
  const t = trip(program({ text }), { model });
  expect(ended(await t.retry((await t.run("Go.")).id))).toBe("done");
  expect(t.b.order().join(" ")).toBe("price pay tell taxi taxi");
  expect(model.requests).toHaveLength(1);
});

test("a plan that was turned down is not run by a retry", async () => {
  const t = trip(plan({ text: steps(BOOK), review: true }));
  const { id } = await t.deny((await t.run("Go.")).id);
  await expect(t.retry(id)).rejects.toThrow(/none to retry/);
});

test("nor is a program", async () => {
  const t = trip(program({ text: "await book({});", review: true }));
  await t.retry((await t.deny((await t.run("Go.")).id)).id).catch(() => {});
  expect(t.b.order()).toEqual([]);
});
