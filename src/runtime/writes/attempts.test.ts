// Work that is tried again, where an equal call is not all that says whether a write is needed.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { memory } from "../../core/memory-journal.js";
import { agent, plan, program, react, reflect, workflow } from "../../index.js";
import { call, scripted } from "../../testing.js";
import { AMOUNT, bank, ID, steps } from "../bank.fixture.js";
import { ended, inTurn } from "../kitchen.fixture.js";

const failsOnce = () => inTurn(new Error("Busy."), "ok");
const saved = (...all) => plan({ text: steps(...all) });

function world(contracts, options) {
  const b = bank();
  const all = { look: { effect: "read", run: failsOnce() }, ...contracts };
  const tools = Object.entries(all).map(([name, { shape, ...contract }]) => b.tool(name, shape, contract));
  const made = agent({ tools, ...options });
  async function agree(outcome) {
    return outcome.reason === "approval" ? agree(await made.approve(outcome.id)) : outcome;
  }
  const retried = async () => made.retry((await made.run("Go.")).id);
  return { ...made, tools, got: b.got, order: () => b.order().join(" "), agree, retried };
}

function routine(file, text) {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-routines-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, file), text);
  return folder;
}

describe("a write that a later one reversed", () => {
  const DOOR = { lock: { ensures: ["shut()"] }, unlock: { ensures: ["not shut()"] } };
  const revised = (...revision) => {
    const model = scripted([steps("lock({})", "unlock({})", "look({})"), steps(...revision), "Done."]);
    return world({ ...DOOR, work: {} }, { model, strategy: plan() });
  };

  test("is made again before new work that comes between the two", async () => {
    const w = revised("lock({})", "work({})", "unlock({})");
    await w.agree(await w.run("Go."));
    expect(w.order()).toBe("lock unlock look lock work unlock");
  });

  test("is not made again for new work that comes after both", async () => {
    const w = revised("lock({})", "unlock({})", "work({})");
    await w.run("Go.");
    expect(w.order()).toBe("lock unlock look work");
  });

  test.each([
    ["with facts", DOOR],
    ["without", { lock: {}, unlock: {} }],
  ])("in a finally is needed by the retry, %s", async (_, door) => {
    const text = "await lock({}); try { await work({}); } finally { await unlock({}); }";
    const w = world({ ...door, work: { run: failsOnce() } }, { strategy: program({ text }) });
    await w.agree(await w.retried());
    expect(w.order()).toBe("lock work unlock lock work unlock");
  });

  test("by its own undo runs again with nobody asked", async () => {
    const text = "await book({}); try { await look({}); } catch (error) { await cancel({}); throw error; }";
    const w = world({ book: { undo: "cancel({})" }, cancel: {} }, { strategy: program({ text }) });
    await w.retried();
    expect(w.order()).toBe("book look cancel book look");
  });

  test("keeps a retry from going back to an optional step between the two", async () => {
    const strategy = saved("lock({})", { call: "work({})", optional: true }, "unlock({})", "look({})");
    const w = world({ ...DOOR, work: { run: failsOnce() } }, { strategy });
    await w.retried();
    expect(w.order()).toBe("lock work unlock look look");
  });
});

describe("a step's undo of a routine", () => {
  const booking = (book) =>
    world(
      { book: { shape: ID, ...book }, cancel: { shape: ID } },
      {
        routines: routine("stay.js", "await book({ id: input.id });"),
        strategy: saved({ call: 'stay({ id: "101" })', undo: 'cancel({ id: "101" })' }, "look({})"),
      },
    );

  test("takes back the routine's writes, so a retry makes them again", async () => {
    const w = booking();
    await w.retried();
    expect(w.order()).toBe("book look cancel book look");
  });

  test("asks if one of them was edited", async () => {
    const w = booking({ approval: true });
    const { pending } = await w.approve((await w.run("Go.")).id, undefined, { args: { id: "202" } });
    expect(pending).toMatchObject([{ tool: "cancel" }]);
  });
});

test("a routine that a retry keeps stands in for no other step's equal write", async () => {
  const strategy = saved("work({})", { call: "stay({})", after: "none" }, "book({})");
  const w = world(
    { work: { run: failsOnce() }, book: {} },
    { routines: routine("stay.js", "await book({});"), strategy },
  );
  await w.retried();
  expect(w.got("book")).toHaveLength(2);
});

test("a revision's routine does not take another step's equal write for its own", async () => {
  const model = scripted([steps("book({})", "stay({})"), steps("stay({})"), "Done."]);
  const options = { model, routines: routine("stay.js", "await look({}); await book({});"), strategy: plan() };
  const w = world({ book: {} }, options);
  await w.run("Go.");
  expect(w.order()).toBe("book look look book");
});

test.each([
  ["a routine for a call", ["book({})", "look({})", "book({})"], ["look({})", "stay({})"]],
  ["a call for a routine", ["book({})", "look({})", "stay({})"], ["look({})", "book({})"]],
])("a revision that swaps in %s asks whether the finished write is meant", async (_, first, revision) => {
  const model = scripted([steps(...first), steps(...revision)]);
  const w = world({ book: {} }, { model, routines: routine("stay.js", "await book({});"), strategy: plan() });
  expect((await w.run("Go.")).pending).toMatchObject([{ tool: "book" }]);
});

test("the rest of a routine does not replace the write at which it failed", async () => {
  const model = scripted([steps("stay({})"), steps("mail({})"), "Done."]);
  const options = { model, routines: routine("stay.js", "await book({}); await mail({});"), strategy: plan() };
  const outcome = await world({ book: { run: failsOnce() }, mail: {} }, options).run("Go.");
  expect(ended(outcome)).toBe("incomplete/unverified");
});

test("a routine on a workflow is one step, whatever it calls", async () => {
  const strategy = workflow({ text: 'flowchart TD\n  a["stay()"] --> b([End])' });
  const options = { model: scripted([call("stay"), "Done."]), routines: routine("stay.js", "await book({});") };
  const w = world({ book: {} }, { ...options, strategy });
  expect(ended(await w.run("Go."))).toBe("done");
  expect(w.order()).toBe("book");
});

describe("a program gets the same answers", () => {
  const text = 'await send({ id: (await ask("Whom?")) + Math.random() }); await look({});';

  test("in a new trial", async () => {
    const strategy = reflect(program({ text }), { lessons: 0 });
    const w = world({ send: { shape: ID } }, { model: scripted(["ann", "bo"]), strategy });
    await w.run("Go.");
    expect(w.order()).toBe("send look look");
  });

  test("when it is a routine that a retry calls again", async () => {
    const options = { routines: routine("greet.js", text), strategy: saved("greet({})") };
    const w = world({ send: { shape: ID } }, { model: scripted(["ann", "bo"]), ...options });
    await w.retried();
    expect(w.order()).toBe("send look look");
  });
});

describe("the gate asks", () => {
  const payment = () => ({ card: { run: failsOnce() }, cash: {} });

  test("before a revision makes a write whose fallback stands", async () => {
    const text = steps({ call: "card({})", else: "cash({})" }, "look({})");
    const w = world(payment(), { model: scripted([text]), strategy: plan() });
    expect((await w.run("Go.")).pending).toMatchObject([{ tool: "card" }]);
  });

  test("before a retried program does", async () => {
    const text = "try { await card({}); } catch { await cash({}); } await look({});";
    const w = world(payment(), { strategy: program({ text }) });
    await w.deny((await w.retried()).id);
    expect(w.order()).toBe("card cash look look");
  });

  test("before a step runs again with values that its own write has changed", async () => {
    const text = steps({ id: "n", call: "count({})" }, "put({ amount: n + 1 })", "look({})");
    const tools = { count: { effect: "read", run: inTurn(0, 1) }, put: { shape: AMOUNT } };
    const w = world(tools, { model: scripted([text]), strategy: plan() });
    expect((await w.run("Go.")).pending).toMatchObject([{ tool: "put", args: { amount: 2 } }]);
  });

  test("about an equal write to a thing that was undone and made anew", async () => {
    const tools = { create: { undo: "drop({})", run: () => "X" }, drop: {}, fill: { shape: ID } };
    const w = world(tools, { strategy: saved({ id: "made", call: "create({})" }, "fill({ id: made })", "look({})") });
    expect((await w.retried()).pending).toMatchObject([{ tool: "fill" }]);
  });

  test("about an equal write with a sub-agent's other tool of the same name", async () => {
    const [mail, sms] = [bank().tool("send"), bank().tool("send")];
    const clerk = agent({ tools: [sms], model: scripted([call("send"), "Sent."]) }).asTool({ name: "clerk" });
    const model = scripted([call("send"), call("concede", { answer: "No." }), call("clerk", { goal: "Text." })]);
    const outcome = await agent({ tools: [mail, clerk], model, strategy: reflect(react(), { lessons: 0 }) }).run("Go.");
    expect(ended(outcome)).toBe("paused/approval");
  });

  test("before an undo transforms a value a second time", async () => {
    const shape = { amount: z.number().transform((dollars) => dollars * 100) };
    const tools = { pay: { shape, undo: "back({ amount })" }, back: { shape } };
    const w = world(tools, { strategy: saved("pay({ amount: 4 })", "look({})") });
    expect((await w.run("Go.")).pending).toMatchObject([{ tool: "back" }]);
  });

  test.each([
    ["has changed", () => "dev", () => "prod", "paused/approval"],
    ["is generated, and so not", () => crypto.randomUUID(), () => crypto.randomUUID(), "done"],
  ])("after a plan's review, if a default %s", async (_, before, after, ending) => {
    const options = { journal: memory(), model: scripted([steps("deploy({})"), "Done."]), strategy: plan() };
    const version = (env) => world({ deploy: { shape: { env: z.string().default(env) } } }, options);
    const { id } = await version(before).run("Go.", { askBeforeWrites: true });
    expect(ended(await version(after).approve(id))).toBe(ending);
  });
});

test("an argument that an edit leaves alone is not transformed again", async () => {
  const shape = { ...ID, amount: z.number().transform((dollars) => dollars * 100) };
  const w = world({ pay: { shape, approval: true } }, { strategy: saved('pay({ id: "a", amount: 5 })') });
  const { id, pending } = await w.run("Go.");
  await w.approve(id, undefined, { args: { ...pending[0].args, id: "b" } });
  expect(w.got("pay")).toEqual([{ id: "b", amount: 500 }]);
});
