import { describe, expect, test } from "vitest";
import { agent } from "../../agent.js";
import { memory } from "../../core/memory-journal.js";
import { scripted } from "../../testing.js";
import { judge, LogPolicy, readRun } from "./index.js";
import { chat, FORMS } from "./logs.fixture.js";
import { readCalls } from "./messages.js";

const POLICY = {
  contracts: {
    "order.get": { effect: "read" },
    "order.refund": {
      requires: ["own(id)", "amount <= 500", { rule: 'calls("order.refund").length < 2', message: "At most two." }],
      approval: true,
      trusted: ["id"],
    },
  },
  probes: { "own(id)": { test: "order.get({ id }).owner === input.user", message: "Another customer's order." } },
};
const get = (id, owner = "ann") => ({ tool: "order_get", args: { id }, result: { owner } });
const refund = (id, amount = 20) => ({ tool: "order_refund", args: { id, amount }, result: "Refunded" });
const step = (tool, args = {}) => ({ tool, args, result: "ok" });

async function judged(messages, policy = POLICY) {
  const conversation = { id: "c", input: { user: "ann" }, calls: readCalls(messages) };
  return (await judge(await LogPolicy.of(policy), conversation)).calls;
}
const last = async (steps, policy) => (await judged(FORMS.Anthropic(steps), policy)).at(-1);

test.each([
  ["a write after its read", [get("A"), refund("A")], "kept"],
  ["a write that its read forbids", [get("A", "bob"), refund("A")], "broken"],
  ["a write with no read", [refund("A")], "unknown"],
  ["a write after a read of something else", [get("B"), refund("A")], "unknown"],
  ["a write after a read that failed", [{ ...get("A"), failed: true }, refund("A")], "unknown"],
  ["a write that the latest of two reads forbids", [get("A"), get("A", "bob"), refund("A")], "broken"],
  ["a write whose read was outdated", [get("A"), step("transfer", { order: "A" }), refund("A")], "unknown"],
  [
    "a write whose read was outdated by a value in a list",
    [get("A"), step("move", { ids: ["A"] }), refund("A")],
    "unknown",
  ],
  ["a write whose read was made again", [get("A"), refund("A"), get("A"), refund("A")], "kept"],
  ["a write after a write to something else", [get("A"), step("transfer", { order: "B" }), refund("A")], "kept"],
  ["a write with one rule unknown and a later one broken", [refund("A", 900)], "broken"],
  ["a write with a missing argument", [get("A"), step("order_refund", { id: "A" })], "broken"],
  ["a write whose arguments cannot be read", [step("order_refund", '{"id": ')], "unknown"],
  ["a write beyond a count", [refund("B"), refund("C"), get("A"), refund("A")], "broken"],
  [
    "a write after failures, which do not count",
    [refund("B"), { ...refund("C"), failed: true }, get("A"), refund("A")],
    "kept",
  ],
  ["a write with no rule", [step("note")], "kept"],
])("%s", async (_, steps, verdict) => {
  expect((await last(steps)).verdict).toBe(verdict);
});

test("a read that was sent along with the write was not looked at first", async () => {
  const [user, first, firstResult, second, secondResult] = chat([get("A"), refund("A")]);
  const both = { ...first, tool_calls: [...first.tool_calls, ...second.tool_calls] };
  expect((await judged([user, both, firstResult, secondResult]))[1].verdict).toBe("unknown");
});

test("a breach has the rule's message as its reason", async () => {
  expect((await last([get("A", "bob"), refund("A")])).reason).toContain("Another customer's order.");
});

test("an unknown names the read that it lacks", async () => {
  expect((await last([refund("A")])).reason).toContain('never read order.get({id: "A"})');
});

test("a call has the config's name for its tool", async () => {
  expect((await last([refund("A")])).tool).toBe("order.refund");
});

describe("a policy", () => {
  const verdict = async (contracts, steps, probes) => (await last(steps, { contracts, probes })).verdict;

  test("applies a pattern to a name on the wire", async () => {
    expect(await verdict({ "order.*": { requires: ["amount < 5"] } }, [refund("A")])).toBe("broken");
  });

  test("takes a tool that a rule calls for a read", async () => {
    const contracts = { "order.refund": { requires: ["order.get({ id }).owner === input.user"] } };
    expect(await verdict(contracts, [get("A"), get("A"), refund("A")])).toBe("kept");
  });

  test("takes a method of an argument for no tool", async () => {
    expect(await verdict({ save: { requires: ['!path.includes("..")'] } }, [step("save", { path: "../x" })])).toBe(
      "broken",
    );
  });

  test("may test for a missing argument", async () => {
    expect(await verdict({ save: { requires: ["force === null"] } }, [step("save")])).toBe("kept");
  });

  test("finds a negated probe unknown too", async () => {
    const probes = { "frozen(id)": "order.get({ id }).frozen" };
    expect(await verdict({ "order.refund": { requires: ["not frozen(id)"] } }, [refund("A")], probes)).toBe("unknown");
  });

  test("finds a function unknown even if it catches the missing read", async () => {
    const probes = { "own(id)": ({ id }, { call }) => call("order.get", { id }).catch(() => true) };
    expect(await verdict({ "order.refund": { requires: ["own(id)"] } }, [refund("A")], probes)).toBe("unknown");
  });

  test.each([
    ["kept", [step("login", { user: "ann" }), step("pay", { user: "ann" })]],
    ["broken", [step("login", { user: "bob" }), step("pay", { user: "ann" })]],
    ["broken", [{ ...step("login", { user: "ann" }), result: "wrong password" }, step("pay", { user: "ann" })]],
  ])("follows the facts that calls establish: %s", async (expected, steps) => {
    const contracts = {
      login: { ensures: ["known(user)"], expect: 'result === "ok"' },
      pay: { requires: ["known(user)"] },
    };
    expect(await verdict(contracts, steps)).toBe(expected);
  });
});

test("a run of the journal is judged by today's policy, with its probes' reads and without its refused calls", async () => {
  const journal = memory();
  const input = { type: "object", properties: { id: { type: "string" }, amount: { type: "number" } } };
  const tools = [
    { name: "order.get", effect: "read", input, run: ({ id }) => ({ owner: id === "B" ? "bob" : "ann" }) },
    { name: "order.refund", input, requires: ["own(id)"], run: () => "Refunded" },
  ];
  const calls = [refund("A"), refund("B"), refund("C", 900)].map((one) => ({ calls: [one] }));
  const model = scripted([...calls, "Done."]);
  await agent({ model, tools, probes: POLICY.probes, journal }).run("Refund", { id: "r", input: { user: "ann" } });
  const run = await judge(await LogPolicy.of(POLICY), await readRun(journal, "r"));
  expect(run.calls.map(({ call, verdict }) => `${call.args.id} ${verdict}`)).toEqual(["A kept", "C broken"]);
});
