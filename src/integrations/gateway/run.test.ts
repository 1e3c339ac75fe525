import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { UncertainError } from "../../core/errors.js";
import { agent, react } from "../../index.js";
import { scripted } from "../../testing.js";
import { bank, ERAS, openGateway, textOf } from "./gateway.fixture.js";

const ANN = { to: "ann", amount: 5 };
const ASKS = { pay: { approval: true } };

async function setUp(options = {}, client = {}) {
  const world = bank();
  const opened = await openGateway({ tools: world.tools, ...options });
  return { world, ...opened, ...(await opened.connect(client)) };
}

function holdPayments(world) {
  let release: (value?: unknown) => void;
  world.hold = new Promise((resolve) => {
    release = resolve;
  });
  return () => release();
}

describe("the gate", () => {
  const requires = [{ rule: "amount <= 10", message: "Ten at most." }];

  test("a refusal is an error result with the rule's message, which the description also holds", async () => {
    const { call, client, world } = await setUp({ contracts: { pay: { requires } } });
    const result = await call("pay", { amount: 11 });
    expect(result.isError).toBe(true);
    expect(textOf(result)).toMatch(/Ten at most/);
    expect((await client.listTools()).tools[0].description).toMatch(/Ten at most/);
    expect(world.log).toEqual([]);
  });

  test("a hidden tool is neither listed nor called", async () => {
    const { call, client } = await setUp();
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["pay", "refund", "balance"]);
    await expect(call("wipe")).rejects.toMatchObject({ code: -32602 });
  });

  test("a trusted argument must stand in the input", async () => {
    const { say, world } = await setUp({ contracts: { pay: { trusted: ["to"] } }, input: { friend: "ann" } });
    await say("pay", ANN);
    expect(await say("pay", { to: "eve" })).toMatch(/waits/);
    expect(world.log).toEqual(["pay ann 5"]);
  });

  test("with ask, every write waits and no read does", async () => {
    const { say } = await setUp({ ask: true, contracts: { pay: { approval: "amount > 100" } } });
    expect(await say("pay", ANN)).toMatch(/waits/);
    expect(await say("balance")).toBe("100");
  });

  test("with ask, the writes of a sub-agent wait too", async () => {
    const world = bank();
    const model = scripted([{ calls: [{ tool: "pay", args: ANN }] }, "Paid."]);
    const clerk = agent({ model, tools: world.tools, strategy: react() }).asTool({
      name: "clerk",
      description: "Pays.",
    });
    const { say } = await setUp({ ask: true, tools: [clerk] });
    expect(await say("clerk", { goal: "Pay Ann." })).toMatch(/paused at pay.*waits/s);
    expect(world.log).toEqual([]);
  });

  test("a rule on earlier calls sees the reads of its own run only", async () => {
    const { say, connect } = await setUp({ contracts: { pay: { requires: ['calls("balance").length > 0'] } } });
    await say("balance");
    expect(await say("pay", ANN)).toBe('{"number":1}');
    expect(await (await connect({ run: "other" })).say("pay", ANN)).toMatch(/Not run/);
  });

  test("a run is not continued with another input", async () => {
    const { say, journal } = await setUp({ input: { user: "ann" } });
    await say("balance");
    await expect((await setUp({ journal, input: { user: "bob" } })).call("balance")).rejects.toThrow(
      /another input\.user/,
    );
  });
});

describe.each(ERAS)("approval in a client of %s", (era) => {
  test("accepting approves that call alone", async () => {
    const onAsk = vi.fn(() => "accept");
    const { say, world } = await setUp({ contracts: ASKS }, { era, onAsk });
    await say("pay", ANN);
    await say("pay", ANN);
    expect(onAsk.mock.calls).toEqual([[expect.stringMatching(/pay.*ann/)], [expect.any(String)]]);
    expect(world.log).toHaveLength(2);
  });

  test.each([
    ["decline", /said no/],
    ["cancel", /surefoot approve run 1/],
  ])("after %s nothing runs", async (action, message) => {
    const { say, world } = await setUp({ contracts: ASKS }, { era, onAsk: () => action });
    expect(await say("pay", ANN)).toMatch(message);
    expect(world.log).toEqual([]);
  });

  test.each([
    [
      "between long ones",
      { a: "x".repeat(30_000), to: "eve", b: "y".repeat(30_000) },
      /not shown.*to: "eve".*not shown/,
    ],
    ["with a mark that reorders text", { to: "ann\u202eeve" }, /ann\\u202eeve/],
  ])("the question shows an argument %s", async (_, args, message) => {
    const onAsk = vi.fn(() => "decline");
    await (await setUp({ contracts: ASKS }, { era, onAsk })).say("pay", args);
    expect(onAsk).toHaveBeenCalledWith(expect.stringMatching(message));
  });

  test("a call that is too long to show is not put to the client", async () => {
    const { say } = await setUp({ contracts: ASKS }, { era, onAsk: () => "accept" });
    expect(await say("pay", { list: Array(10_000).fill("eve") })).toMatch(/surefoot approve run 1/);
  });

  test("a request for a named approver is not put to the client", async () => {
    const contracts = { pay: { approval: true, approver: "supervisor" } };
    const { say } = await setUp({ contracts }, { era, onAsk: () => "accept" });
    expect(await say("pay", ANN)).toMatch(/approval of a supervisor/);
  });
});

describe("the state of a question", () => {
  async function asked() {
    const made = await setUp({ contracts: ASKS }, { era: "2026", onAsk: () => "accept" });
    const { requestState } = await made.call("pay", ANN, { allowInputRequired: true });
    const inputResponses = { approval: { action: "accept" } };
    const answer = (state, args = ANN) =>
      made.client.callTool(
        { name: "pay", arguments: args, requestState: state, inputResponses },
        { allowInputRequired: true },
      );
    return { ...made, requestState, answer };
  }

  test("works once", async () => {
    const { answer, requestState, world } = await asked();
    await answer(requestState);
    await expect(answer(requestState)).rejects.toMatchObject({ code: -32602 });
    expect(world.log).toHaveLength(1);
  });

  test("gives the first result to an equal call that was asked about meanwhile", async () => {
    const { answer, call, requestState, world } = await asked();
    const other = await call("pay", ANN, { allowInputRequired: true });
    expect(await answer(requestState)).toEqual(await answer(other.requestState));
    expect(world.log).toHaveLength(1);
  });

  test("does not work when changed, for other arguments, or when left out", async () => {
    const { answer, requestState, world } = await asked();
    await expect(answer(requestState.replace("v1.", "v1.A"))).rejects.toMatchObject({ code: -32602 });
    await expect(answer(requestState, { to: "eve" })).rejects.toMatchObject({ code: -32602 });
    expect(await answer(undefined)).toMatchObject({ resultType: "input_required" });
    expect(world.log).toEqual([]);
  });
});

describe("approval from outside the client", () => {
  test("a call that waits does not own its run, and goes on once it is approved", async () => {
    const { say, decide, journal } = await setUp({ contracts: ASKS, waitSeconds: 30 });
    const calls = [say("pay", ANN), say("pay", ANN)];
    await expect.poll(() => journal.list({ limit: 1 })).toMatchObject([{ status: "paused" }]);
    expect(await journal.isOwned("run")).toBe(false);
    await decide({ verdict: "approved" });
    expect(await Promise.all(calls)).toEqual(['{"number":1}', '{"number":1}']);
  });

  test("it can be given while other calls of the run keep overlapping", async () => {
    const slow = { name: "slow", effect: "read", run: () => sleep(200, "read") };
    const { say, decide } = await setUp({ tools: [...bank().tools, slow], contracts: ASKS });
    await say("pay", ANN);
    const reads: Promise<string>[] = [say("slow")];
    const traffic = setInterval(() => reads.push(say("slow")), 20);
    await sleep(100);
    await decide({ verdict: "approved" }).finally(() => clearInterval(traffic));
    await Promise.all(reads);
    expect(await say("pay", ANN)).toBe('{"number":1}');
  });

  test("after the wait an equal call runs once, also in a new gateway", async () => {
    const { say, decide, journal } = await setUp({ contracts: ASKS });
    expect(await say("pay", ANN)).toMatch(/surefoot approve run 1/);
    expect(await say("pay", ANN)).toMatch(/surefoot approve run 1/);
    await decide({ verdict: "approved" });
    const next = await setUp({ contracts: ASKS, journal });
    await next.say("pay", { amount: 5, to: "ann" });
    expect(await next.say("pay", ANN)).toMatch(/surefoot approve run 2/);
    expect(next.world.log).toEqual(["pay ann 5"]);
  });

  test("an edit and a denial are told to the client", async () => {
    const { say, decide } = await setUp({ contracts: ASKS });
    await say("pay", ANN);
    await decide({ verdict: "approved", args: { to: "ann", amount: 1 } });
    expect(await say("pay", ANN)).toMatch(/changed the call to pay.*1/);
    await say("pay", ANN);
    await decide({ verdict: "denied", text: "Enough." });
    expect(await say("pay", ANN)).toMatch(/said no: Enough/);
  });

  test("a request that needs a name is not put to the client, and one that expires is denied", async () => {
    const options = { contracts: ASKS, approvals: { requireName: true, expireHours: 0.0001 }, waitSeconds: 30 };
    const { say } = await setUp(options, { onAsk: () => "accept" });
    expect(await say("pay", ANN)).toMatch(/expired/);
  });

  test("it ends a question that the client has left open", async () => {
    const onAsk = vi.fn(() => new Promise(() => {}));
    const { say, decide } = await setUp({ contracts: ASKS }, { onAsk });
    const paying = say("pay", ANN);
    await expect.poll(() => onAsk).toHaveBeenCalled();
    await decide({ verdict: "approved" });
    expect(await paying).toBe('{"number":1}');
  });
});

describe.each(ERAS)("an equal write from a client of %s", (era) => {
  test("is a new write once the first has been answered", async () => {
    const { say } = await setUp({}, { era });
    for (let number = 1; number <= 20; number++) expect(await say("pay", ANN)).toBe(JSON.stringify({ number }));
  });

  test("shares the result of one that is in flight", async () => {
    const { say, world } = await setUp({}, { era });
    const release = holdPayments(world);
    const first = say("pay", ANN);
    await expect.poll(() => world.log).toHaveLength(1);
    const second = say("pay", ANN);
    await say("balance");
    release();
    expect(await second).toBe(await first);
    expect(await say("pay", ANN)).toBe('{"number":2}');
  });

  test("runs if the first was cancelled before it began", async () => {
    let open: (value: boolean) => void;
    const check = vi.fn(() => true).mockReturnValueOnce(new Promise((resolve) => (open = resolve)) as never);
    const { say, world } = await setUp({ contracts: { pay: { requires: [check] } } }, { era });
    const stop = new AbortController();
    const cancelled = say("pay", ANN, { signal: stop.signal }).catch(() => {});
    await expect.poll(() => check).toHaveBeenCalled();
    stop.abort();
    await cancelled;
    const second = say("pay", ANN);
    await say("balance");
    open(true);
    expect(await second).toBe('{"number":1}');
    expect(world.log).toHaveLength(1);
  });

  test("gets the result that could not be sent, once, also from a new gateway", async () => {
    const { say, client, world, gateway, journal } = await setUp({}, { era });
    const release = holdPayments(world);
    const lost = say("pay", ANN).catch(() => {});
    await expect.poll(() => world.log).toHaveLength(1);
    await Promise.all([client.close(), lost]);
    release();
    await gateway.idle();
    const next = await setUp({ journal }, { era });
    expect(await next.say("pay", ANN)).toBe('{"number":1}');
    expect(next.world.log).toEqual([]);
    await next.say("pay", ANN);
    expect(next.world.log).toHaveLength(1);
  });

  test.each([
    ["happened", 1],
    ["not-happened", 2],
  ] as const)("is an error while a cancelled one is uncertain, until it is settled as %s", async (verdict, writes) => {
    const { say, world, decide } = await setUp({}, { era });
    const release = holdPayments(world);
    const stop = new AbortController();
    const cancelled = say("pay", ANN, { signal: stop.signal }).catch(() => {});
    await expect.poll(() => world.log).toHaveLength(1);
    stop.abort();
    await cancelled;
    expect(await say("pay", ANN)).toMatch(/not known.*surefoot settle run 1/s);
    release();
    await decide({ verdict });
    await say("pay", ANN);
    expect(world.log).toHaveLength(writes);
    await say("pay", ANN);
    expect(world.log).toHaveLength(writes + 1);
  });
});

describe("after a crash", () => {
  async function crashAfter(isLast) {
    const { say, journal, gateway } = await setUp();
    await say("pay", ANN);
    await gateway.idle();
    const events = await journal.read("run");
    const next = await setUp();
    const owner = await next.journal.own("run");
    await owner.append(events.slice(0, events.findIndex(isLast) + 1), { flush: false });
    await owner.release();
    return next;
  }
  const isSending = ({ key }) => key?.endsWith("/sending");

  test("before the reply, an equal call gets the result", async () => {
    const { say, world } = await crashAfter(({ type }) => type === "result");
    expect(await say("pay", ANN)).toBe('{"number":1}');
    expect(world.log).toEqual([]);
  });

  test("during the reply, an equal call gets the result as an error", async () => {
    const result = await (await crashAfter(isSending)).call("pay", ANN);
    expect([result.isError, textOf(result)]).toEqual([true, expect.stringMatching(/"number":1.*Not run again/s)]);
  });

  test("during the reply, a client that retries repeats nothing until a person approves", async () => {
    const { say, world, decide } = await crashAfter(isSending);
    for (let tries = 0; tries < 3; tries++) await say("pay", ANN);
    expect(world.log).toEqual([]);
    await decide({ verdict: "approved" });
    await say("pay", ANN);
    await say("pay", ANN);
    expect(world.log).toHaveLength(2);
  });
});

describe.each([
  ["spells out a default", z.object({ amount: z.number().default(5) }), {}, { amount: 5 }],
  ["spells out a JSON Schema's default", { type: "object", properties: { amount: { default: 5 } } }, {}, { amount: 5 }],
  ["is coerced to the same", z.object({ amount: z.coerce.number() }), { amount: "5" }, { amount: 5, more: 1 }],
  ["has a generated default", z.object({ id: z.string().default(randomUUID) }), {}, {}],
])("a call that %s", (_, input, first, second) => {
  async function open(options = {}) {
    const world = bank();
    const opened = await openGateway({ tools: [{ ...world.tools[0], input }], ...options });
    return { world, ...opened, ...(await opened.connect()) };
  }

  test("shares the result of one in flight", async () => {
    const { say, world } = await open();
    const release = holdPayments(world);
    const calls = Promise.all([say("pay", first), say("pay", second)]);
    await sleep(100);
    release();
    expect(await calls).toEqual(['{"number":1}', '{"number":1}']);
  });

  test("gets the result that could not be sent, once", async () => {
    const { say, world, client, gateway, connect } = await open();
    const release = holdPayments(world);
    const lost = say("pay", first).catch(() => {});
    await expect.poll(() => world.log).toHaveLength(1);
    await Promise.all([client.close(), lost]);
    release();
    await gateway.idle();
    const next = await connect();
    expect([await next.say("pay", second), await next.say("pay", second)]).toEqual(['{"number":1}', '{"number":2}']);
  });

  test("runs once on the approval of the first", async () => {
    const { say, decide } = await open({ contracts: ASKS });
    await say("pay", first);
    await decide({ verdict: "approved" });
    expect(await say("pay", second)).toBe('{"number":1}');
    expect(await say("pay", second)).toMatch(/waits/);
  });
});

test("an equal write shares the result of one in flight in another gateway, and is new after that", async () => {
  const { say, world, journal } = await setUp();
  const other = await setUp({ journal, tools: world.tools });
  const release = holdPayments(world);
  const first = say("pay", ANN);
  await expect.poll(() => world.log).toHaveLength(1);
  const second = other.say("pay", ANN);
  await sleep(100);
  release();
  expect(await Promise.all([first, second])).toEqual(['{"number":1}', '{"number":1}']);
  expect([await say("pay", ANN), await other.say("pay", ANN)]).toEqual(['{"number":2}', '{"number":3}']);
});

test("a failed write that has been reported runs again, and an uncertain one does not", async () => {
  const run = vi.fn().mockRejectedValueOnce(new Error("No.")).mockRejectedValue(new UncertainError("Lost."));
  const { say } = await setUp({ tools: [{ name: "send", run }] });
  for (const message of [/No\./, /not known/, /not known/]) expect(await say("send")).toMatch(message);
  expect(run).toHaveBeenCalledTimes(2);
});
