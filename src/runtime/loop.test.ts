import { describe, expect, test } from "vitest";
import { z } from "zod";
import { call } from "../testing.js";
import { eggs, ended, inTurn, kitchen, milk } from "./kitchen.fixture.js";

const count = call("fridge.count", milk);
const add = call("shopping.add", milk);
const locked = new Error("the list is locked");

test("a clean run costs no extra model call, and its receipt names the write", async () => {
  const outcome = await kitchen([count, add, "Listed."]).run("List what is short.");
  expect(outcome).toMatchObject({ status: "done", reason: null, answer: "Listed.", usage: { modelCalls: 3 } });
  expect(outcome.summary).toBe('1 read and 1 write succeeded.\nshopping.add({item: "milk"}) succeeded');
});

test.each([
  ["an empty reply", ""],
  ["a cut-off reply", { text: "The milk is", cutOff: true }],
  ["thinking alone", "<think>The milk is short.</think>"],
  ["thinking that never ends", "<think>The milk"],
  ["a call as JSON", '{"name": "fridge_count", "arguments": {"item": "milk"}}'],
  ["a call in tags", "Let me look. <tool_call>fridge_count</tool_call>"],
  ["a call as code", '```js\nfridge.count({ item: "milk" })\n```'],
  ["a made-up observation", "Action: fridge_count\nAction Input: milk\nObservation: 9\nThere are nine."],
])("%s is no answer", async (_, reply) => {
  expect((await kitchen([reply, "<think>Hm.</think>One."]).run("Count.")).answer).toBe("One.");
});

test("an answer may speak of a call", async () => {
  const answer = 'I would use fridge.count({ item: "milk" }) for that.';
  expect((await kitchen([answer]).run("How?")).answer).toBe(answer);
});

describe("the audit", () => {
  test("challenges a failed write twice, and then keeps the words as a draft", async () => {
    const outcome = await kitchen([add, "Listed."], { add: { run: inTurn(locked) } }).run("List.");
    expect(outcome).toMatchObject({ reason: "unverified", answer: null, draft: "Listed.", usage: { modelCalls: 4 } });
    expect(outcome.summary.match(/the list is locked/g)).toHaveLength(1);
  });

  test.each([
    ["the same call succeeds", [add, add], "done"],
    ["another call succeeds", [add, call("shopping.add", eggs)], "incomplete/unverified"],
    [
      "the model names its replacement",
      [add, call("shopping.add", eggs), call("replace_write", { failed: 1, replacement: 2 })],
      "done",
    ],
    [
      "the model names a read",
      [add, count, call("replace_write", { failed: 1, replacement: 2 })],
      "incomplete/unverified",
    ],
    [
      "the model names an earlier write",
      [call("shopping.remove", eggs), add, call("replace_write", { failed: 2, replacement: 1 })],
      "incomplete/unverified",
    ],
  ])("after a failed write, when %s", async (_, calls, ending) => {
    expect(ended(await kitchen([...calls, "Listed."], { add: { run: inTurn(locked, "ok") } }).run("List."))).toBe(
      ending,
    );
  });

  test.each([
    [{ item: "milk", n: 2 }, "done"],
    [{ item: "eggs", n: 2 }, "incomplete/unverified"],
  ])("a refused write is settled only by a success that keeps its valid arguments: %o", async (args, ending) => {
    const input = z.strictObject({ item: z.string(), n: z.number() });
    const script = [
      call("shopping.add", { item: "milk", n: "two", urgent: true }),
      call("shopping.add", args),
      "Listed.",
    ];
    expect(ended(await kitchen(script, { add: { input } }).run("List."))).toBe(ending);
  });

  test("a failed read blocks nothing, and is in the receipt", async () => {
    const outcome = await kitchen([count, "No idea."], { count: { run: inTurn(new Error("dark")) } }).run("Count.");
    expect([ended(outcome), outcome.summary.includes("failed: dark")]).toEqual(["done", true]);
  });

  test("a requirement needs evidence, and must name something", async () => {
    const k = kitchen([count, "Listed."]);
    expect(ended(await k.run("List.", { require: ["shopping.add"] }))).toBe("incomplete/unverified");
    await expect(k.run("List.", { require: ["shoping.add"] })).rejects.toThrow(/Did you mean "shopping.add"/);
  });

  test("a failure that was reported does not block the next reply", async () => {
    const replied = async (ending) => {
      const k = kitchen([add, ending, "Fine."], { add: { run: inTurn(locked) } });
      return ended(await k.reply((await k.run("List.")).id, "Never mind."));
    };
    expect(await replied("Listed.")).toBe("done");
    expect(await replied(call("concede", { answer: "It is locked." }))).toBe("done");
  });

  test("a strategy cannot claim its way past it", async () => {
    const strategy = async (run) => {
      await run.call("add", "shopping.add", milk);
      return { status: "done", answer: "Listed." };
    };
    expect(ended(await kitchen([], { strategy, add: { run: inTurn(locked) } }).run("List."))).toBe(
      "incomplete/unverified",
    );
  });
});

describe("a run always stops", () => {
  test("on the same failure, after one warning", async () => {
    const k = kitchen([count], { count: { run: inTurn(new Error("404")) } });
    expect(ended(await k.run("Count."))).toBe("incomplete/stuck");
    expect(k.model.requests.at(-1).text.match(/Do something different/g)).toHaveLength(1);
  });

  test("on replies of no use", async () => {
    expect(ended(await kitchen([""]).run("Count."))).toBe("incomplete/stuck");
  });

  test("at its turns, which a reply gives back", async () => {
    const k = kitchen((_, turn) => call("fridge.count", { item: `${turn}` }), { limits: { turns: 3 } });
    const first = await k.run("Count.");
    expect([ended(first), first.calls.length]).toEqual(["incomplete/limit", 3]);
    expect((await k.reply(first.id, "Go on.")).calls).toHaveLength(6);
  });

  test("at its tokens", async () => {
    const k = kitchen((_, turn) => call("fridge.count", { item: `${turn}` }), { limits: { tokens: 4 } });
    expect((await k.run("Count.")).summary).toMatch(/limits\.tokens/);
  });
});

test("a typed output is held to its schema, with a chance to fix it", async () => {
  const output = z.object({ milk: z.number(), note: z.string().default("none") });
  const outcome = await kitchen(['{"milk": "one"}', '```json\n{"milk": 1}\n```']).run("Count.", { output });
  expect(outcome.value).toEqual({ milk: 1, note: "none" });
  expect(ended(await kitchen(["One."]).run("Count.", { output }))).toBe("incomplete/invalid");
});
