// Policies, and promise 2: doubt closes the gate.
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { agent } from "../../agent.js";
import { call, scripted } from "../../testing.js";
import { AMOUNT, bank, ID } from "../bank.fixture.js";
import { ended } from "../kitchen.fixture.js";

function shop(contract, { probes = {}, contracts = {}, ...more } = {}) {
  const b = bank();
  const tools = [
    b.tool("order.get", ID, { effect: "read", run: () => ({ owner: "ann", total: 80 }) }),
    b.tool("order.refund", { ...ID, amount: z.number().optional(), path: z.string().optional() }),
  ];
  return { b, ...agent({ tools, probes, contracts: { "order.refund": contract, ...contracts }, ...more }) };
}

const INPUT = { user: "ann", repo: "/srv/repo" };
const decision = (s, args = {}) => s.decide("order.refund", { id: "A", ...args }, { input: INPUT });
const verdict = async (...given) => (await decision(...given)).verdict;

test.each([
  ["amount <= 500", { amount: 500 }, "allow"],
  ["amount <= 500", { amount: 501 }, "refuse"],
  ["amount <= 500", {}, "refuse"],
  ["amount <= input.limit", { amount: 0 }, "refuse"],
  ["(amount ?? 0) <= 500", {}, "allow"],
  ["amount <= order.get({ id }).total", { amount: 81 }, "refuse"],
  ["order.get({ id }).buyer === input.buyer", {}, "refuse"],
  ['!path.includes("..")', { path: "a/../b" }, "refuse"],
  ['not path.includes("..")', { path: "a/../b" }, "refuse"],
  ['not path.includes("..")', { path: "a/b" }, "allow"],
  ["within(path, input.repo)", { path: "/srv/repo" }, "allow"],
  ["within(path, input.repo)", { path: "/srv/repo/..hidden/./a" }, "allow"],
  ["within(path, input.repo)", { path: "/srv/repo/a/../../etc" }, "refuse"],
  ["within(path, input.repo)", { path: "/srv/repository" }, "refuse"],
  ["within(path, input.repo)", { path: "notes.txt" }, "refuse"],
  ["!within(path, input.secrets)", { path: "/srv/repo" }, "refuse"],
  ['calls("order.refund").length < 1', {}, "allow"],
])("the rule %s gives %j the verdict %s", async (rule, args, expected) => {
  expect(await verdict(shop({ requires: [rule] }), args)).toBe(expected);
});

test("a fact about an input that was not given refuses, also when it is negated", async () => {
  const s = shop({ requires: ["not banned(input.account)"] }, { probes: { "banned(name)": () => false } });
  expect(await verdict(s)).toBe("refuse");
});

test("a rule that is a function gets the parsed arguments, the input and the reads", async () => {
  const rule = async ({ id }, { call, input }) => (await call("order.get", { id })).owner !== input.user;
  const { reasons } = await decision(shop({ requires: [{ rule, message: "Not your own." }] }));
  expect(reasons).toMatchObject([{ kind: "broken", message: "Not your own." }]);
});

test("decide runs no write", async () => {
  const s = shop({});
  await decision(s);
  expect(s.b.order()).toEqual([]);
});

test("the probes of one decision share their reads", async () => {
  const probes = { "own(id)": "order.get({ id }).owner === input.user" };
  const s = shop(
    { requires: ["own(id)", "order.get({ id }).total > 0"], approval: "order.get({ id }).total > 50" },
    { probes },
  );
  expect(await verdict(s)).toBe("ask");
  expect(s.b.order()).toEqual(["order.get"]);
});

test("a probe hides the built-in function of its name", async () => {
  const s = shop({ requires: ["true && within(id)"] }, { probes: { "within(id)": 'id === "A"' } });
  expect(await verdict(s)).toBe("allow");
});

test("a pattern adds to a tool's own contract", async () => {
  const contracts = { "*.ref*": { requires: ["amount > 0"], approval: "amount > 50" } };
  const s = shop({ requires: ["amount < 100"], approval: "amount === 7" }, { contracts });
  const verdicts = await Promise.all([0, 5, 7, 60, 100].map((amount) => verdict(s, { amount })));
  expect(verdicts).toEqual(["refuse", "allow", "ask", "ask", "refuse"]);
});

test("a message reaches the tool's description, the model and the outcome", async () => {
  const model = scripted([call("order.refund", { id: "A" }), "No."]);
  const doGenerate = vi.spyOn(model, "doGenerate");
  const probes = { "own(id)": { test: "false", message: "That order is not yours." } };
  const outcome = await shop({ requires: ["own(id)"] }, { probes, model }).run("Refund A.");
  expect(JSON.stringify(doGenerate.mock.calls[0][0].tools)).toContain("That order is not yours.");
  expect(model.requests[1].text).toContain("That order is not yours.");
  expect(outcome.calls[0].error).toContain("That order is not yours.");
});

describe("config errors", () => {
  test.each([
    [{ requires: ["not lockd(id)"] }, /no tool ensures "lockd"/],
    [{ requires: ['!holds("lockd", id)'] }, /no tool ensures "lockd"/],
    [{ requires: ["not paid(id, amount)"], ensures: ["paid(id)"] }, /another number of arguments/],
    [{ requires: ["amont < 5"] }, /Did you mean "amount"/],
    [{ requires: ['calls("order.refnd").length < 3'] }, /Did you mean "order.refund"/],
    [{ requires: [{ rules: "amount < 5" }] }, /requires must be/],
    [{ lock: "order(di)" }, /"di".*not a parameter/],
    [{ aproval: true }, /Did you mean "approval"/],
  ])("%j is one", async (contract, message) => {
    await expect(async () => decision(shop(contract))).rejects.toThrow(message);
  });

  const withClerk = (clerkContract, ownContract) => {
    const b = bank();
    const model = scripted(["Nothing to do."]);
    const clerk = agent({ tools: [b.tool("pay", {}, clerkContract)] }).asTool({ name: "clerk", description: "Pays" });
    return { model, ...agent({ model, tools: [clerk, b.tool("freeze", {}, ownContract)] }) };
  };

  test("one in a sub-agent is thrown before the model is called", async () => {
    const outer = withClerk({ requires: ["not frozn()"] }, { ensures: ["frozen()"] });
    await expect(outer.run("Pay.")).rejects.toThrow(/frozn/);
    expect(outer.model.requests).toEqual([]);
  });

  test.each([
    [{ requires: ["not frozen()"] }, { ensures: ["frozen()"] }],
    [{ ensures: ["paid()"] }, { requires: ["not paid()"] }],
  ])("an agent and its sub-agent can establish each other's facts", async (inner, outer) => {
    expect(ended(await withClerk(inner, outer).run("Pay."))).toBe("done");
  });

  test("a misspelt edit is refused, and does not approve the original", async () => {
    const s = shop({ approval: true }, { model: scripted([call("order.refund", { id: "A" }), "Done."]) });
    await expect(s.approve((await s.run("Refund.")).id, "1", { arg: { id: "B" } })).rejects.toThrow(/"args"/);
  });

  test("an option of the caller's own only warns", async () => {
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    await shop({}, { model: scripted(["Hello."]) }).run("Greet.", { tenant: "north" });
    expect(warn.mock.calls).toEqual([[expect.stringContaining('"tenant"'), "SurefootWarning"]]);
    warn.mockRestore();
  });
});

test("after a denial the tool asks, until one of its calls is approved", async () => {
  const b = bank();
  const model = scripted([...[420, 90, 80].map((amount) => call("pay", { amount })), "Paid."]);
  const ours = agent({ model, tools: [b.tool("pay", AMOUNT, { approval: "amount > 100" })] });
  const { id } = await ours.run("Pay.");
  expect((await ours.deny(id)).pending[0].args).toEqual({ amount: 90 });
  await ours.approve(id);
  expect(b.got("pay")).toEqual([{ amount: 90 }, { amount: 80 }]);
});
