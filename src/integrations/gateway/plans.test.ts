import { expect, test, vi } from "vitest";
import { bank, openGateway, textOf } from "./gateway.fixture.js";

const plan = (...steps: string[]) => ({
  text: steps.map((step, n) => `- [ ] Step ${n}\n  - call: ${step}\n`).join(""),
});
const PAY = '`pay({ to: "ann", amount: 5 })`';
const FAIL = '`pay({ to: "nobody" })`';
const UNDO = { pay: { undo: "refund({ to, amount })" } };

async function setUp(options = {}, client = {}) {
  const world = bank();
  const opened = await openGateway({ tools: world.tools, plans: true, ...options });
  return { world, ...opened, ...(await opened.connect(client)) };
}

test("the three tools are there only with plans", async () => {
  const names = async (plans: boolean) =>
    (await (await setUp({ plans })).client.listTools()).tools.map(({ name }) => name);
  expect((await names(true)).slice(3)).toEqual(["run_plan", "run_program", "receipt"]);
  expect(await names(false)).toHaveLength(3);
});

test("a plan runs its steps and gives their results, and an equal plan runs again", async () => {
  const { say, world } = await setUp();
  expect(await say("run_plan", plan("`balance()`", PAY))).toMatch(/done.*100.*"number":1/s);
  await say("run_plan", plan("`balance()`", PAY));
  expect(world.log).toHaveLength(2);
});

test("a program gives its value", async () => {
  const { say } = await setUp();
  expect(await say("run_program", { text: "return (await balance()) + 1;" })).toBe("101");
});

test.each([
  ["run_plan", plan(PAY, "`pai({})`"), /pai/],
  ["run_plan", plan(PAY, "`wipe({})`"), /wipe/],
  ["run_plan", plan(`${PAY}\n  - undo: \`wipe({})\``, FAIL), /wipe/],
  ["run_plan", plan(PAY, '`run_plan({ text: "" })`'), /run_plan/],
  ["run_plan", { text: `${plan(PAY).text}- [ ] Think it over` }, /line 3 has no call/],
  ["run_program", { text: "await pay({}); await wipe({});" }, /wipe/],
  ["run_program", { text: 'await pay({}); await ask("Why?");' }, /needs a model/],
])("%s is refused before its first step: %j", async (tool, args, message) => {
  const { call, world } = await setUp();
  const result = await call(tool, args);
  expect(result.isError).toBe(true);
  expect(textOf(result)).toMatch(message);
  expect(world.log).toEqual([]);
});

test.each([
  ["run_plan", plan(PAY, FAIL)],
  ["run_program", { text: 'await pay({ to: "ann", amount: 5 }); await pay({ to: "nobody" });' }],
  ["run_program", { text: 'await pay({ to: "ann", amount: 5 }); try { await pay({ to: "nobody" }); } catch {}' }],
])("a failure of %s rolls back that call's writes and no others", async (tool, args) => {
  const { say, world } = await setUp({ contracts: UNDO });
  await say("pay", { to: "bob", amount: 1 });
  await say("run_plan", plan('`pay({ to: "cy", amount: 2 })`'));
  expect(await say(tool, args)).toMatch(/no such account.*was undone/s);
  expect(world.log).toEqual(["pay bob 1", "pay cy 2", "pay ann 5", "refund ann 5"]);
});

test("a write with no undo is named as standing", async () => {
  expect(await (await setUp()).say("run_plan", plan(PAY, FAIL))).toMatch(/ann.*still stands/);
});

test.each([
  ["run_plan", plan('`refund({ to: "bob" })`', PAY)],
  ["run_program", { text: 'await refund({ to: "bob" }); await pay({ to: "ann", amount: 5 });' }],
])("a literal in %s is not trusted, and once approved the work goes on from there", async (tool, args) => {
  const { say, world, decide } = await setUp({ contracts: { pay: { trusted: ["to"] } } });
  expect(await say(tool, args)).toMatch(/refund.*succeeded.*paused at pay.*surefoot approve run 1/s);
  expect(world.log).toEqual(["refund bob"]);
  await decide({ verdict: "approved" });
  await say(tool, args);
  expect(world.log).toEqual(["refund bob", "pay ann 5"]);
});

test.each(["2025", "2026"])("a client of %s is asked for each write of a plan", async (era) => {
  const asked: string[] = [];
  const { say, world } = await setUp({ ask: true }, { era, onAsk: (message) => asked.push(message) && "accept" });
  await say("run_plan", plan(PAY, '`refund({ to: "bob" })`'));
  expect(asked).toEqual([expect.stringMatching(/pay/), expect.stringMatching(/refund/)]);
  expect(world.log).toHaveLength(2);
});

test.each([
  [{ verdict: "approved", args: { amount: 1 } }, /^paid.*changed pay.*5.* to pay.*1/s],
  [{ verdict: "denied" }, /^paid.*pay.*was denied/s],
] as const)("a program that succeeds does not hide the decision %j", async (decided, message) => {
  const { say, decide } = await setUp({ contracts: { pay: { approval: true } } });
  const args = { text: 'try { await pay({ amount: 5 }); } catch {} return "paid";' };
  await say("run_program", args);
  await decide(decided);
  expect(await say("run_program", args)).toMatch(message);
});

test("a step's progress reaches the client, and a cancellation ends a read and rolls the plan back", async () => {
  const world = bank();
  const ended = vi.fn();
  const run = (_, { signal, progress }) => {
    signal.addEventListener("abort", ended);
    progress("Half way.");
    return new Promise(() => {});
  };
  const { call } = await setUp({ tools: [...world.tools, { name: "slow", effect: "read", run }], contracts: UNDO });
  const stop = new AbortController();
  const onprogress = ({ message }) => message === "Half way." && stop.abort();
  await expect(call("run_plan", plan(PAY, "`slow({})`"), { signal: stop.signal, onprogress })).rejects.toThrow();
  await expect.poll(() => ended).toHaveBeenCalled();
  await expect.poll(() => world.log).toEqual(["pay ann 5", "refund ann 5"]);
});

test("the receipt tells what ran and what did not", async () => {
  const { call } = await setUp();
  await call("balance");
  await call("pay", { to: "ann" });
  await call("pay", { to: "nobody" });
  const receipt = await call("receipt");
  expect(textOf(receipt)).toMatch(/incomplete.*1 read and 1 write succeeded.*no such account/s);
  expect(receipt.structuredContent.writes).toMatchObject([
    { status: "ok", result: { number: 1 } },
    { status: "error" },
  ]);
});

test("the receipt does not give the result of a hidden tool", async () => {
  const { call } = await setUp({ contracts: { pay: { undo: "wipe({})" } } });
  await call("run_plan", plan(PAY, FAIL));
  expect((await call("receipt")).structuredContent.writes.at(-1)).toEqual({ tool: "wipe", args: {}, status: "ok" });
});
