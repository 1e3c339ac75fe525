// Promise 4: a write runs once, and a needed write runs.
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { agent } from "../../agent.js";
import { UncertainError } from "../../core/errors.js";
import { memory } from "../../core/memory-journal.js";
import { session } from "../../session.js";
import { plan } from "../../strategies/plan/index.js";
import { program } from "../../strategies/program/index.js";
import { react } from "../../strategies/react/index.js";
import { reflect } from "../../strategies/reflect/index.js";
import { call, scripted } from "../../testing.js";
import { AMOUNT, bank, ID, steps } from "../bank.fixture.js";
import { ended, inTurn } from "../kitchen.fixture.js";

const concede = call("concede", { answer: "No." });
const lost = () => new UncertainError("The line went dead.");
const js = (text) => `\`\`\`js\n${text}\n\`\`\``;

function door(contracts = {}) {
  const b = bank();
  const look = b.tool("look", {}, { effect: "read", run: inTurn(new Error("Busy."), "Empty.") });
  return { b, tools: [look, ...["lock", "unlock"].map((name) => b.tool(name, {}, contracts[name]))] };
}
const FACTS = { lock: { ensures: ["shut()"] }, unlock: { ensures: ["not shut()"] } };
const [LOCK, UNLOCK, LOOK] = ["lock({})", "unlock({})", "look({})"];

describe("a revised plan", () => {
  const revised = (tools, first, second) =>
    agent({ tools, strategy: plan(), model: scripted([steps(...first), steps(...second), "Done."]) });

  test.each([
    ["holds what was left", [LOOK, LOCK]],
    ["is the whole plan again", [LOCK, UNLOCK, LOOK, LOCK]],
  ])("that %s locks again with nobody asked", async (_, second) => {
    const { b, tools } = door();
    expect(ended(await revised(tools, [LOCK, UNLOCK, LOOK, LOCK], second).run("Go."))).toBe("done");
    expect(b.order()).toEqual(["lock", "unlock", "look", "look", "lock"]);
  });

  test("runs a write again whose facts were since reversed", async () => {
    const { b, tools } = door(FACTS);
    await revised(tools, [LOCK, UNLOCK, LOOK], [LOOK, LOCK]).run("Go.");
    expect(b.got("lock")).toHaveLength(2);
  });

  test.each([
    ["approve", 2],
    ["deny", 1],
  ])("asks when it cannot be told, and after %s there are %i locks", async (verb, count) => {
    const { b, tools } = door();
    const ours = revised(tools, [LOCK, UNLOCK, LOOK], [LOOK, LOCK]);
    const { id } = await ours.run("Go.");
    expect(ended(await ours[verb](id))).toBe("done");
    expect(b.got("lock")).toHaveLength(count);
  });

  test.each(["[5, 5, 5]", "[5, 5]"])("with a loop over %s pays the equal amounts that are left", async (list) => {
    const b = bank();
    const tools = [b.tool("pay", AMOUNT, { run: inTurn("ok", new Error("Busy."), "ok") })];
    const loop = (over) => ({ for: `amount of ${over}`, call: "pay({ amount })" });
    expect(ended(await revised(tools, [loop("[5, 5, 5]")], [loop(list)]).run("Pay."))).toBe("done");
    expect(b.order()).toHaveLength(4);
  });
});

test("a new trial does not repeat a write that has a generated id", async () => {
  const b = bank();
  const tools = [b.tool("pay", { id: z.number().default(Math.random) })];
  const model = scripted([call("pay"), concede, call("pay"), "Paid."]);
  await agent({ tools, model, strategy: reflect(react(), { lessons: 0 }) }).run("Pay.");
  expect(b.order()).toEqual(["pay"]);
});

test("a sub-agent that failed and is called again does not repeat its writes", async () => {
  const b = bank();
  const clerk = agent({ tools: [b.tool("pay")], model: scripted([call("pay"), concede, call("pay"), "Paid."]) });
  const model = scripted([call("clerk", { goal: "Pay." }), call("clerk", { goal: "Pay." }), "Paid."]);
  await agent({ tools: [clerk.asTool({ name: "clerk", description: "Pays" })], model }).run("Pay.");
  expect(b.order()).toEqual(["pay"]);
});

test.each([
  ["the clock", "Date.now() + Math.random()"],
  ["a read that has changed", "await price({})"],
])("a repair does not repeat a write whose argument came from %s", async (_, amount) => {
  const b = bank();
  const tools = [b.tool("price", {}, { effect: "read", run: Math.random }), b.tool("pay", AMOUNT, { run: () => null })];
  const model = scripted([".id", ""].map((end) => js(`return (await pay({ amount: ${amount} }))${end};`)));
  expect(ended(await agent({ tools, model, strategy: program() }).run("Pay."))).toBe("done");
  expect(b.got("pay")).toHaveLength(1);
});

describe("a write that was settled as happened", () => {
  test("is not made again by a model that repeats it", async () => {
    const b = bank();
    const model = scripted([call("pay"), call("pay"), "Paid."]);
    const ours = agent({ tools: [b.tool("pay", {}, { run: inTurn(lost(), "ok") })], model });
    const { id, pending } = await ours.run("Pay.");
    expect(pending[0].why).toContain("The line went dead.");
    await ours.settle(id, pending[0].id, "happened");
    expect(b.order()).toEqual(["pay"]);
  });

  function payAndFile(text) {
    const b = bank();
    const tools = [b.tool("pay", {}, { run: inTurn(lost()) }), b.tool("file", ID)];
    const ours = agent({ tools, strategy: program({ text }) });
    const settle = ({ id, pending }, options) => ours.settle(id, pending[0].id, "happened", options);
    return { b, ours, settle };
  }

  test("makes a program that uses its result wait for one", async () => {
    const { b, ours, settle } = payAndFile("const paid = await pay({}); await file({ id: paid?.id ?? 'none' });");
    const waiting = await settle(await ours.run("Pay."));
    await expect(settle(waiting)).rejects.toThrow(/still waits/);
    await settle(waiting, { result: { id: "P1" } });
    expect(b.got("file")).toEqual([{ id: "P1" }]);
  });

  test("lets a program that ignores its result go on", async () => {
    const { ours, settle } = payAndFile("await pay({}); await file({ id: 'A' });");
    expect(ended(await settle(await ours.run("Pay.")))).toBe("done");
  });
});

const coded = (code, more) => Object.assign(new Error(code), { code, ...more });
test.each([
  ["a reset", new TypeError("fetch failed", { cause: coded("ECONNRESET") }), "uncertain"],
  ["a time-out of its own", new DOMException("Too slow.", "TimeoutError"), "uncertain"],
  ["a wrapped UncertainError", new Error("Failed.", { cause: lost() }), "uncertain"],
  ["a refused connection", new AggregateError([coded("ECONNREFUSED", { syscall: "connect" })]), "error"],
  ["a connection that was never made", coded("ETIMEDOUT", { syscall: "connect" }), "error"],
])("a write that throws %s is %s", async (_, error, status) => {
  const tools = [bank().tool("pay", {}, { run: () => Promise.reject(error) })];
  const { calls } = await agent({ tools, strategy: plan({ text: steps("pay({})") }) }).run("Pay.");
  expect(calls[0].status).toBe(status);
});

test("a settled write of one open step does not stand in for the equal write of the next", async () => {
  const b = bank();
  const pay = call("pay", { amount: 5 });
  const ours = agent({
    tools: [b.tool("pay", AMOUNT, { run: inTurn(lost(), "ok") })],
    strategy: plan({ text: "# Pay\n- [ ] Pay for May\n- [ ] Pay for June\n" }),
    model: scripted([pay, "Paid.", pay, "Paid."]),
  });
  const { id, pending } = await ours.run("Pay.");
  await ours.settle(id, pending[0].id, "happened");
  expect(b.got("pay")).toHaveLength(2);
});

describe("a revision's write that the failed plan had not reached", () => {
  const pay = call("pay", { amount: 5 });
  const PAY = "pay({ amount: 5 })";

  test("runs, though it is a sub-agent's and equals a finished step", async () => {
    const { b, tools } = door();
    const paying = b.tool("pay", AMOUNT);
    const clerk = agent({ tools: [paying], model: scripted([pay, "Paid."]) }).asTool({
      name: "clerk",
      description: "Pays",
    });
    const ask = 'clerk({ goal: "Pay." })';
    const model = scripted([steps(PAY, LOOK, ask), steps(LOOK, ask), "Done."]);
    await agent({ tools: [...tools, paying, clerk], strategy: plan(), model }).run("Pay twice.");
    expect(b.got("pay")).toHaveLength(2);
  });

  test("runs, though it equals the write of an open step", async () => {
    const { b, tools } = door();
    const first = steps(LOOK, PAY).replace("\n", "\n- [ ] Pay for May\n");
    const model = scripted([first, pay, "Paid.", steps(LOOK, PAY), "Done."]);
    await agent({ tools: [...tools, b.tool("pay", AMOUNT)], strategy: plan(), model }).run("Pay twice.");
    expect(b.got("pay")).toHaveLength(2);
  });
});

test("a settled write of a sub-agent that has finished does not stand in for its caller's own", async () => {
  const b = bank();
  const [pay, tools] = [call("pay", { amount: 5 }), [b.tool("pay", AMOUNT, { run: inTurn(lost(), "ok") })]];
  const clerk = agent({ tools, model: scripted([pay, "Paid."]) }).asTool({ name: "clerk", description: "Pays" });
  const ours = agent({ tools: [...tools, clerk], model: scripted([call("clerk", { goal: "Pay." }), pay, "Paid."]) });
  const { id, pending } = await ours.run("Pay twice.");
  await ours.settle(id, pending[0].id, "happened");
  expect(b.got("pay")).toHaveLength(2);
});

test("a write that may be a repeat asks, though the first one has used up its limit", async () => {
  const { b, tools } = door();
  const pay = b.tool("pay", AMOUNT, { requires: ['calls("pay").length < 2'] });
  const [five, six] = ["pay({ amount: 5 })", "pay({ amount: 6 })"];
  const model = scripted([steps(five, six, LOOK), steps(five, LOOK), "Done."]);
  const ours = agent({ tools: [...tools, pay], strategy: plan(), model });
  expect(ended(await ours.deny((await ours.run("Pay.")).id))).toBe("done");
});

test("a session's settled write is no reason to ask about a call with another value for a fixed default", async () => {
  const deploy = bank().tool("deploy", { env: z.string().default("prod") }, { run: inTurn(lost(), "ok") });
  const ours = await session({ id: "one", journal: memory(), tools: [deploy] });
  await ours.settle((await ours.call("deploy", {}, { id: "1" })).request, "happened");
  expect((await ours.call("deploy", { env: "dev" }, { id: "2" })).status).toBe("ok");
});
