import { expect, test } from "vitest";
import { z } from "zod";
import { agent } from "./agent.js";
import { UncertainError } from "./core/errors.js";
import { memory } from "./core/memory-journal.js";
import { guard } from "./integrations/guard/index.js";
import { AMOUNT, bank } from "./runtime/bank.fixture.js";
import { ended, inTurn } from "./runtime/kitchen.fixture.js";
import { session } from "./session.js";
import { call, scripted } from "./testing.js";

function till(contract, more) {
  const b = bank();
  const options = { tools: [b.tool("pay", AMOUNT, contract)], id: "s", journal: memory(), ...more };
  const s = session(options);
  return { b, s, options, pay: (id, amount = 5) => s.call("pay", { amount }, { id }) };
}

test("an id runs once, and equal calls under two ids run twice", async () => {
  const { b, pay } = till({});
  await Promise.all([pay("1"), pay("1"), pay("2")]);
  expect(b.order()).toHaveLength(2);
});

test("an id that comes again with other arguments is refused", async () => {
  const { pay } = till({});
  await pay("1");
  expect(await pay("1", 6)).toMatchObject({ status: "refused", error: expect.stringContaining("already used") });
});

test("a call needs an id", async () => {
  await expect(till({}).s.call("pay", { amount: 5 }, {})).rejects.toThrow(/needs an id/);
});

test("a pending call runs once, with its edit, when it is made again after another session approved it", async () => {
  const { b, s, options, pay } = till({ approval: true });
  const { request } = await pay("1");
  expect((await pay("1")).status).toBe("pending");
  await session(options).approve(request, { by: "sam", args: { amount: 3 } });
  expect(ended(await s.audit())).toBe("incomplete/unverified");
  await Promise.all([pay("1"), pay("1")]);
  expect(b.got("pay")).toEqual([{ amount: 3 }]);
  expect(ended(await s.audit())).toBe("done");
});

test("an approval does not cover an equal call under another id", async () => {
  const { s, pay } = till({ approval: true });
  await s.approve((await pay("1")).request);
  expect((await pay("2")).status).toBe("pending");
});

test("a denial is final, and the tool asks until the user speaks", async () => {
  const { s, pay } = till({ approval: "amount > 100" });
  const { notDone } = await s.deny((await pay("1", 500)).request, { reason: "Too much." });
  expect(notDone).toMatchObject([{ tool: "pay", why: expect.stringContaining("Too much.") }]);
  expect((await pay("1", 500)).status).toBe("refused");
  expect((await pay("2")).status).toBe("pending");
  await s.hear("Pay 5, then.");
  expect((await pay("3")).status).toBe("ok");
});

test.each([
  ["happened", "1", 1],
  ["happened", "3", 1],
  ["not-happened", "1", 2],
  ["not-happened", "3", 2],
])("a write settled as %s and made again as call %s has run %i times", async (verdict, id, times) => {
  const { b, s, pay } = till({ run: inTurn(new UncertainError("Lost."), "paid") });
  const { status, request } = await pay("1");
  expect(status).toBe("uncertain");
  await s.settle(request, verdict, verdict === "happened" ? { result: "paid" } : {});
  expect(await pay(id)).toEqual({ status: "ok", value: "paid" });
  expect(b.order()).toHaveLength(times);
  expect(ended(await s.audit())).toBe("done");
});

test("a sub-agent's request comes back as pending, and its work goes on once that is approved", async () => {
  const b = bank();
  const clerk = agent({ tools: [b.tool("pay", {}, { approval: true })], model: scripted([call("pay"), "Paid."]) });
  const s = session({ tools: [clerk.asTool({ name: "clerk", description: "Pays" })] });
  const ask = () => s.call("clerk", { goal: "Pay." }, { id: "1" });
  await s.approve((await ask()).request);
  expect(await ask()).toEqual({ status: "ok", value: "Paid." });
  expect(b.order()).toEqual(["pay"]);
});

test("a session does not take over an agent's run", async () => {
  const { options, pay } = till({});
  await agent({ model: scripted(["Hello."]), journal: options.journal }).run("Greet.", { id: "s" });
  await expect(pay("1")).rejects.toThrow(/no session/);
});

test("under a guard, only the approver can approve, and the model's next equal call then runs once", async () => {
  const paid = [];
  const pay = { inputSchema: z.object(AMOUNT), execute: ({ amount }) => paid.push(amount) };
  const desk = guard(
    { pay },
    { id: "g", journal: memory(), contracts: { pay: { approval: true, approver: "supervisor" } } },
  );
  const messages = [
    { role: "assistant", content: [{ type: "tool-approval-request", approvalId: "a", toolCallId: "1" }] },
    { role: "tool", content: [{ type: "tool-approval-response", approvalId: "a", approved: true }] },
  ];
  const execute = (toolCallId) => desk.tools.pay.execute({ amount: 5 }, { toolCallId, messages });
  await expect(execute("1")).rejects.toThrow(/supervisor/);
  await desk.approve((await desk.audit()).pending[0], { by: "sam" });
  for (const id of ["2", "2", "1"]) await execute(id);
  expect(paid).toEqual([5]);
});
