// Promise 5: done means done, and good work is done.
import { expect, test } from "vitest";
import { z } from "zod";
import { agent } from "../../agent.js";
import { plan } from "../../strategies/plan/index.js";
import { program } from "../../strategies/program/index.js";
import { call, scripted } from "../../testing.js";
import { AMOUNT, bank, steps } from "../bank.fixture.js";
import { ended, inTurn } from "../kitchen.fixture.js";

const busy = new Error("Busy.");
const pay = call("pay", { amount: 5 });
const both = { calls: [...pay.calls, ...pay.calls] };
const paying = (run, script, more) =>
  agent({ tools: [bank().tool("pay", AMOUNT, { run })], model: scripted(script), ...more }).run("Pay.");

test.each([
  ["two tries and a success", [pay, pay, pay], "done"],
  ["two in one reply and one success", [both, pay], "incomplete/unverified"],
  ["two in one reply and two successes", [both, both], "done"],
])("after failures with %s the run is %s", async (_, script, ending) => {
  expect(ended(await paying(inTurn(busy, busy, "ok"), [...script, "Paid."]))).toBe(ending);
});

test("a write that succeeded on another try is not in notDone", async () => {
  expect((await paying(inTurn(busy, "ok"), [pay, pay, "Paid."])).notDone).toEqual([]);
});

test("a program's next call does not correct a malformed one", async () => {
  const tools = [bank().tool("invite", { to: z.email() })];
  const text = 'for (const to of ["ann@home", "bo@example.com"]) await invite({ to }).catch(() => {});';
  expect(ended(await agent({ tools, strategy: program({ text }) }).run("Invite."))).toBe("incomplete/unverified");
});

function charging(...plans) {
  const b = bank();
  const tools = [
    b.tool("charge", AMOUNT, { run: ({ amount }) => (amount > 10 ? Promise.reject(busy) : "ok") }),
    b.tool("invoice"),
    b.tool("notify", { text: z.string() }),
    b.tool("look", {}, { effect: "read" }),
  ];
  const [first, ...revisions] = plans.map((one) => steps(...one));
  const strategy = plan({ text: first, repair: revisions.length > 0 });
  return agent({ tools, strategy, model: scripted([...revisions, "Done."]) }).run("Charge.");
}
const CHARGE = "charge({ amount: 50 })";

test.each([
  ["a step in other words", ['notify({ text: "All paid" })'], "incomplete/unverified"],
  ["another tool", ["invoice({})"], "done"],
  ["other arguments", ["charge({ amount: 5 })"], "done"],
])("a revision with %s in place of a failed write is %s", async (_, revision, ending) => {
  expect(ended(await charging([CHARGE, 'notify({ text: "Paid" })'], revision))).toBe(ending);
});

test.each([
  ["invoice({})", "done"],
  ["look({})", "incomplete/unverified"],
])("a failed write whose fallback is %s is %s", async (fallback, ending) => {
  expect(ended(await charging([{ call: CHARGE, else: fallback }]))).toBe(ending);
});

test("an optional write that failed is listed beside a done outcome", async () => {
  const outcome = await charging([{ call: CHARGE, optional: true }]);
  expect(outcome).toMatchObject({ status: "done", notDone: [{ tool: "charge", args: { amount: 50 }, why: "Busy." }] });
});

test("an error that comes back as a value is a failure", async () => {
  const outcome = await paying(
    () => ({ isError: true, content: [{ type: "text", text: "Declined." }] }),
    [pay, "Paid."],
  );
  expect(outcome).toMatchObject({ status: "incomplete", notDone: [{ why: "Declined." }] });
});

test.each([
  [new Map([["a", new Set([1])]]), { a: [1] }],
  [new Map([[1, "a"]]), [[1, "a"]]],
  [{ rate: Number.NaN }, { rate: "NaN" }],
  [{ cause: new RangeError("Too far.") }, { cause: { name: "RangeError", message: "Too far." } }],
  [{ body: new WeakMap() }, { body: "[a WeakMap, which JSON cannot hold]" }],
])("the result %o is kept as %j", async (result, kept) => {
  const strategy = program({ text: "return await pay({ amount: 5 });" });
  expect((await paying(() => result, [], { strategy })).value).toEqual(kept);
});

test("a write that missed its step's expect replaces no failed one", async () => {
  const tools = [bank().tool("book", { room: z.string() }, { run: inTurn(new Error("Full."), { price: 900 }) })];
  const other = `${steps({ call: 'book({ room: "b2" })', expect: "result.price < 100" })}  - optional: true\n`;
  const model = scripted([steps('book({ room: "a1" })'), other, "Done.", "Done.", "Done."]);
  expect((await agent({ tools, model, strategy: plan() }).run("Book.")).status).toBe("incomplete");
});
