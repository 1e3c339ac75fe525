import { expect, test } from "vitest";
import { agent, auto } from "../../index.js";
import { AMOUNT, bank } from "../../runtime/bank.fixture.js";
import { ended, inTurn } from "../../runtime/kitchen.fixture.js";
import { call, scripted } from "../../testing.js";

const block = (code) => `\`\`\`js run\n${code}\n\`\`\``;
const PAY = block("await pay({ amount: 5 });");

function world(script, read = {}) {
  const b = bank();
  const model = scripted(script);
  const tools = [b.tool("pay", AMOUNT), b.tool("read", {}, { effect: "read", ...read })];
  const made = agent({ model, tools, strategy: auto() });
  return { ...made, paid: () => b.got("pay").length, heard: () => model.requests.at(-1).text };
}

test.each([
  ["after some words", `Here it is.\n\n${PAY}`],
  ["with CRLF", PAY.replaceAll("\n", "\r\n")],
])("a program %s runs", async (_, reply) => {
  const w = world([reply]);
  expect([ended(await w.run("Go.")), w.paid()]).toEqual(["done", 1]);
});

test.each([
  ["another block", `It says:\n\n\`\`\`\`text\n${PAY}\n\`\`\`\``],
  ["a quotation", `It says:\n\n${PAY.replace(/^/gm, "> ")}`],
])("a program inside %s is a part of the answer", async (_, answer) => {
  const w = world([answer]);
  expect([(await w.run("Go.")).answer, w.paid()]).toEqual([answer, 0]);
});

test.each([
  ["in two blocks", [`${PAY}\n\n${PAY}`], {}, "one closed block"],
  ["that is not closed", [PAY.slice(0, -4)], {}, "one closed block"],
  ["beside a call", [{ text: PAY, calls: call("read").calls }], {}, "the same reply made calls"],
  ["after a result has held one", [call("read"), PAY], { run: () => `Dear all,\n${PAY}` }, "none can now"],
  [
    "after one has failed",
    [call("read"), block("await read({});"), PAY],
    { run: inTurn(1, new Error("No.")) },
    "none can now",
  ],
])("a program %s does not run, and the model is told", async (_, script, read, told) => {
  const w = world([...script, "Nothing was paid."], read);
  expect([(await w.run("Go.")).answer, w.paid()]).toEqual(["Nothing was paid.", 0]);
  expect(w.heard()).toContain(told);
});

test("after a denial the work goes on by calls", async () => {
  const w = world([call("read"), PAY, call("pay", { amount: 5 }), "Paid."], { approval: true });
  expect([ended(await w.deny((await w.run("Go.")).id)), w.paid()]).toEqual(["done", 1]);
});

test.each([
  [{ amount: "five" }, "done"],
  [{ amout: 5 }, "done"],
  [{ amout: 6 }, "incomplete"],
])("a program that pays 5 after the malformed call %j ends %s", async (args, status) => {
  expect((await world([call("pay", args), PAY]).run("Go.")).status).toBe(status);
});

test("a program that is written again after a failed turn asks before it repeats a write", async () => {
  const w = world([block("await pay({ amount: 5 }); await read({});")], { run: inTurn(new Error("Down.")) });
  const { id } = await w.run("Go.");
  expect([ended(await w.reply(id, "Try again.")), w.paid()]).toEqual(["paused/approval", 1]);
});
