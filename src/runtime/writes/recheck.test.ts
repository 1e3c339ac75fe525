import { expect, test } from "vitest";
import { z } from "zod";
import { agent } from "../../agent.js";
import { plan } from "../../strategies/plan/index.js";
import { react } from "../../strategies/react/index.js";
import { verify } from "../../strategies/verify/index.js";
import { call, scripted } from "../../testing.js";
import { bank, steps } from "../bank.fixture.js";
import { ended, inTurn } from "../kitchen.fixture.js";

/** A model whose first attempt makes the calls `first`, and is sent back to make the calls `second`. */
function sentBack(first, second, contract = {}) {
  const b = bank();
  const model = scripted([...first.map((name) => call(name)), "Done.", ...second.map((name) => call(name)), "Done."]);
  const strategy = verify(react(), { model: scripted(["Fail: look again.", "Pass"]) });
  return { b, ...agent({ tools: [b.tool("lock", {}, contract), b.tool("unlock")], model, strategy }) };
}

test.each([
  ["approve", ["lock", "unlock", "lock"]],
  ["deny", ["lock", "unlock"]],
])("an attempt that only locks after lock and unlock asks, and can be answered with %s", async (verb, order) => {
  const door = sentBack(["lock", "unlock"], ["lock"]);
  expect(ended(await door[verb]((await door.run("Go.")).id))).toBe("done");
  expect(door.b.order()).toEqual(order);
});

test("an attempt that goes through both writes again asks nobody", async () => {
  const door = sentBack(["lock", "unlock"], ["lock", "unlock"]);
  expect(ended(await door.run("Go."))).toBe("done");
  expect(door.b.order()).toEqual(["lock", "unlock"]);
});

test("a write that did its job stands in, though an equal one had missed its expect", async () => {
  const door = sentBack(["lock", "lock"], ["lock"], { expect: "result.shut", run: inTurn({}, { shut: true }) });
  await door.run("Go.");
  expect(door.b.got("lock")).toHaveLength(2);
});

test("a revision that makes two settings in the other order asks", async () => {
  const b = bank();
  const look = b.tool("look", {}, { effect: "read", run: inTurn(new Error("Busy.")) });
  const [on, off] = ['set({ mode: "on" })', 'set({ mode: "off" })'];
  const model = scripted([steps(on, off, "look({})"), steps(off, on), "Done."]);
  const outcome = await agent({ tools: [look, b.tool("set", { mode: z.string() })], model, strategy: plan() }).run(
    "Go.",
  );
  expect(outcome.pending).toMatchObject([{ tool: "set", args: { mode: "on" } }]);
});
