// Jobs with several equal writes, where each must run once however the work is tried again.
import { expect, test } from "vitest";
import { z } from "zod";
import { agent, auto, plan, program, react, reflect, UncertainError, workflow } from "../../index.js";
import { call, scripted } from "../../testing.js";
import { AMOUNT, bank, ID, steps } from "../bank.fixture.js";
import { ended, inTurn } from "../kitchen.fixture.js";

const BUSY = new Error("Busy.");
const LOST = new UncertainError("The reply was lost.");
const together = (...replies) => ({ calls: replies.flatMap(({ calls }) => calls) });

function world(contracts, options) {
  const b = bank();
  const tools = Object.entries(contracts).map(([name, { shape, ...contract }]) => b.tool(name, shape, contract));
  const more = options.more?.(tools) ?? [];
  const { model, strategy } = options;
  return { ...agent({ tools: [...tools, ...more], model, strategy }), got: b.got, order: () => b.order().join(" ") };
}

const clerk = (script) => (tools) => [agent({ tools, model: scripted(script) }).asTool({ name: "clerk" })];

test("a revision that fails before it comes to a finished write does not make that write owed", async () => {
  const text = steps("look({})", "pay({})", "look({})");
  const look = { effect: "read", run: inTurn("ok", BUSY, BUSY, "ok") };
  const w = world({ look, pay: {} }, { model: scripted([text, text, text, "Done."]), strategy: plan() });
  expect(ended(await w.run("Go."))).toBe("done");
  expect(w.got("pay")).toHaveLength(1);
});

test("a revision owes the second of two equal writes, however it spells its defaults", async () => {
  const pay = { shape: { ...AMOUNT, currency: z.string().default("USD") }, run: inTurn("ok", BUSY, "ok") };
  const spelled = 'pay({ amount: 5, currency: "USD" })';
  const script = [steps(spelled, "pay({ amount: 5 })"), steps(spelled)];
  const w = world({ pay }, { model: scripted([...script, "Done."]), strategy: plan() });
  expect(ended(await w.run("Go."))).toBe("done");
  expect(w.got("pay")).toHaveLength(3);
});

test("a good write does not silently stand in for an equal one that missed its expect", async () => {
  const book = () => ({ expect: "result < 100", run: inTurn(80, 900, 80) });
  const text = steps("book({})", "book({})");
  const revised = world({ book: book() }, { model: scripted([text, steps("book({})")]), strategy: plan() });
  expect(ended(await revised.run("Go."))).toBe("paused/approval");
  const saved = world({ book: book() }, { strategy: plan({ text }) });
  expect(ended(await saved.retry((await saved.run("Go.")).id))).toBe("paused/approval");
});

test.each([
  ["leaves it out", [], "to", "incomplete"],
  ["leaves it out and renames the result", [], "other", "incomplete"],
  ["corrects it", ['send({ id: "right" })'], "to", "done"],
  ["corrects it and renames the result", ['send({ id: "right" })'], "other", "done"],
])("after a failed write and one that waited for a result, a revision that %s", async (_, first, id, status) => {
  const rest = (name) => [{ id: name, call: "find({})" }, `send({ id: ${name} })`];
  const model = scripted([steps('send({ id: "wrong" })', ...rest("to")), steps(...first, ...rest(id)), "Done."]);
  const tools = { send: { shape: ID, run: inTurn(BUSY, "ok") }, find: { effect: "read" } };
  expect((await world(tools, { model, strategy: plan() }).run("Go.")).status).toBe(status);
});

test("a sub-agent's write does not settle the equal one that failed beside it", async () => {
  const text = 'await Promise.all([pay({}).catch(() => {}), clerk({ goal: "Pay." })]);';
  const w = world(
    { pay: { run: inTurn(BUSY, "ok") } },
    { strategy: program({ text }), more: clerk([call("pay"), "Paid."]) },
  );
  expect((await w.run("Go.")).status).toBe("incomplete");
});

test("a sub-agent works again if a new trial has reversed its write", async () => {
  const DOOR = { lock: { ensures: ["shut()"] }, unlock: { ensures: ["not shut()"] } };
  const trial = [call("lock"), call("clerk", { goal: "Unlock." })];
  const model = scripted([...trial, call("concede", { answer: "No." }), ...trial, "Done."]);
  const more = clerk([call("unlock"), "Open.", call("unlock"), "Open."]);
  const w = world(DOOR, { model, strategy: reflect(react(), { lessons: 0 }), more });
  await w.run("Go.");
  expect(w.order()).toBe("lock unlock lock unlock");
});

test("a retried program asks before it repeats a write that it had made with a makeshift value", async () => {
  const text = 'const id = await open({}).catch(() => "none"); await send({ id });';
  const tools = { open: { run: inTurn(BUSY, "T1") }, send: { shape: ID } };
  const w = world(tools, { model: scripted(["no"]), strategy: reflect(program({ text }), { lessons: 0 }) });
  expect((await w.run("Go.")).pending).toMatchObject([{ tool: "send", args: { id: "T1" } }]);
});

test("an edited write stands in for the call that was asked for, however that is spelled", async () => {
  const trials = [
    call("book", { id: "101", note: "x" }),
    call("concede", { answer: "No." }),
    call("book", { id: "101" }),
  ];
  const options = { model: scripted([...trials, "Done."]), strategy: reflect(react(), { lessons: 0 }) };
  const w = world({ book: { shape: ID, approval: true } }, options);
  const outcome = await w.approve((await w.run("Go.")).id, undefined, { args: { id: "202" } });
  expect([ended(outcome), w.got("book")]).toEqual(["done", [{ id: "202" }]]);
});

test("a settled write is not made again because another call recorded the settlement first", async () => {
  const shape = { amount: z.number().default(5) };
  const pay = { shape, requires: ["spent({}) >= 0"], run: inTurn(LOST, "ok") };
  const strategy = plan({ text: steps("pay({})", { call: "pay({ amount: 7 })", after: "none" }) });
  const w = world({ pay, spent: { effect: "read", run: () => 0 } }, { strategy });
  const { id, pending } = await w.run("Go.");
  expect(ended(await w.settle(id, pending[0].id, "happened"))).toBe("done");
  expect(w.got("pay")).toEqual([{ amount: 5 }, { amount: 7 }]);
});

test("the news of a settlement does not replace an equal call of the same reply", async () => {
  const model = scripted([together(call("pay"), call("pay")), "Done."]);
  const w = world({ pay: { run: inTurn(LOST, "ok") } }, { model });
  const { id, pending } = await w.run("Go.");
  await w.settle(id, pending[0].id, "happened");
  expect(w.order()).toBe("pay pay");
});

test("the news of a settlement does not move a workflow on", async () => {
  const text = 'flowchart TD\n  a["pay()"] --> b["pay()"] --> c([End])';
  const model = scripted([call("pay"), call("pay"), call("pay"), "Done."]);
  const w = world({ pay: { run: inTurn(LOST, "ok") } }, { model, strategy: workflow({ text }) });
  const { id, pending } = await w.run("Go.");
  expect(ended(await w.settle(id, pending[0].id, "happened"))).toBe("done");
  expect(w.order()).toBe("pay pay");
});

test("a workflow waits for the result of a settled write, if an edge needs it", async () => {
  const text = 'flowchart TD\n  a["pay()"] -->|"result.id == 7"| b["ship()"]\n  a -->|otherwise| c([Say so])';
  const model = scripted([call("pay"), call("ship"), "Done."]);
  const w = world({ pay: { run: inTurn(LOST) }, ship: {} }, { model, strategy: workflow({ text }) });
  const { id, pending } = await w.run("Go.");
  const [request] = (await w.settle(id, pending[0].id, "happened")).pending;
  expect(request.needsResult).toBe(true);
  expect(ended(await w.settle(id, request.id, "happened", { result: { id: 7 } }))).toBe("done");
  expect(w.order()).toBe("pay ship");
});

test("under auto, a program's write that equals one which its writer has made asks", async () => {
  const w = world({ pay: {} }, { model: scripted([call("pay"), "```js run\nawait pay({});\n```"]), strategy: auto() });
  const outcome = await w.run("Go.");
  expect(ended(outcome)).toBe("paused/approval");
  await w.approve(outcome.id);
  expect(w.order()).toBe("pay pay");
});

test("the receipt of a long conversation names the writes of its latest turn", async () => {
  const many = Array.from({ length: 25 }, (_, amount) => call("pay", { amount }));
  const model = scripted([together(...many), "Done.", call("pay", { amount: 99 }), "Done."]);
  const w = world({ pay: { shape: AMOUNT } }, { model });
  const { summary } = await w.reply((await w.run("Go.")).id, "One more.");
  expect(summary).toContain("pay({amount: 99}) succeeded");
});
