import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { memory } from "../../core/memory-journal.js";
import { tool } from "../../core/tool.js";
import { ended, inTurn } from "../../runtime/kitchen.fixture.js";
import { scripted } from "../../testing.js";
import { inOrder, robot, scorerOf, wordCounts } from "./grounded.fixture.js";
import { grounded } from "./index.js";
import { showScores } from "./table.js";

const DONE = { done: 0.9 };
const EAGER = { "pick apple": 0.8, "find apple": 0.1 };
const textsOf = ({ rows }) => rows.map(({ text }) => text).sort();

describe("SayCan", () => {
  test("a failed precondition overturns the language ranking", async () => {
    const { run, ran, tables } = robot({ model: inOrder(EAGER, EAGER, DONE) });
    const outcome = await run();
    expect(outcome).toMatchObject({ status: "done", answer: "1. find apple\n2. pick apple" });
    expect(outcome.usage).toEqual({ modelCalls: 3, inputTokens: 21, outputTokens: 0 });
    expect(ran).toEqual(["find apple", "pick apple"]);
    const lines = showScores(tables()[0]).map((line) => line.trim().replace(/ +/g, " "));
    expect(lines[0]).toBe("language affordance score step, by log-probabilities");
    expect(lines[1]).toBe("0.100 1.000 0.100 find apple");
    expect(lines).toContain("0.800 0.000 0.000 pick apple");
  });

  test("the user's value function overturns it too, and must give a chance", async () => {
    const model = () => inOrder({ "find apple": 0.6, "find sponge": 0.3 }, DONE);
    const { run, ran } = robot({ model: model(), affordance: ({ args }) => (args.item === "apple" ? 0.2 : 0.9) });
    await run();
    expect(ran).toEqual(["find sponge"]);
    await expect(robot({ model: model(), affordance: () => 7 }).run()).rejects.toThrow(/from 0 to 1.*find apple/);
  });

  test("failures in past runs lower a call's affordance", async () => {
    const journal = memory();
    const find = { run: ({ item }) => (item === "apple" ? Promise.reject(new Error("slipped")) : "ok") };
    const likes = { "find apple": 0.5, "find sponge": 0.4 };
    const first = robot({ model: inOrder(likes, DONE) }, { journal, find, limits: { turns: 1 } });
    await first.run();
    const second = robot({ model: inOrder(likes, DONE) }, { journal, find });
    await second.run();
    expect([first.ran, second.ran]).toEqual([["find apple"], ["find sponge"]]);
    expect(second.tables()[0].rows.find(({ text }) => text === "find apple").affordance).toBe(0.25);
  });

  test("whatever the model likes, no step is refused", async () => {
    const chance = fc.double({ min: 0.01, max: 1, noNaN: true });
    const likes = fc.record({ "find apple": chance, "pick apple": chance, "pick sponge": chance, done: chance });
    const pick = { requires: ["near(item)", "not holding(item)"] };
    const property = fc.asyncProperty(fc.array(likes, { minLength: 1, maxLength: 6 }), async (steps) => {
      const { calls } = await robot({ model: inOrder(...steps, DONE) }, { pick }).run();
      expect(calls.filter(({ status }) => status !== "ok")).toEqual([]);
    });
    await fc.assert(property, { seed: 7, numRuns: 40 });
  });

  test("done does not end the run until the audit agrees, and is challenged twice", async () => {
    const model = inOrder({ done: 0.9, "pick apple": 0.05, "find apple": 0.01 });
    const lazy = robot({ model });
    expect(ended(await lazy.run("Get it", { require: ["holding(apple)"] }))).toBe("done");
    expect(lazy.ran).toEqual(["find apple", "pick apple"]);
    expect(model.prefixes[1]).toContain('Not done yet: The goal is not met: holding("apple")');
    expect(ended(await robot({ model }).run("Get it", { require: ["holding(sponge)"] }))).toBe("incomplete/unverified");
  });

  test("an early claim to be done leaves no trace in the answer", async () => {
    const model = inOrder({ done: 0.5, "find apple": 0.2, "pick apple": 0.25 });
    const { answer } = await robot({ model }).run("Get it", { require: ["holding(apple)"] });
    expect(answer).toBe("1. find apple\n2. pick apple");
  });

  test("a model that goes round in circles is stopped", async () => {
    expect(ended(await robot({ model: inOrder({ "find apple": 0.9 }) }).run())).toBe("incomplete/stuck");
    const limited = robot({ model: inOrder({ "find apple": 0.9 }) }, { limits: { turns: 2 } });
    expect(ended(await limited.run())).toBe("incomplete/limit");
  });

  test("a paused run scores nothing again, and a denied call is not chosen again", async () => {
    const model = inOrder(EAGER, EAGER, { ...EAGER, done: 0.5 });
    const { run, deny, ran } = robot({ model }, { pick: { approval: true } });
    const paused = await run();
    expect(ended(paused)).toBe("paused/approval");
    expect(ended(await deny(paused.id))).toBe("done");
    expect([ran, model.prefixes.length]).toEqual([["find apple"], 3]);
  });

  test("a scorer that fails leaves a run that can be resumed", async () => {
    const { run, resume } = robot({ model: scorerOf(inTurn(new Error("down"), DONE)) });
    const failed = await run();
    expect(ended(failed)).toBe("incomplete/model");
    expect(ended(await resume(failed.id))).toBe("done");
  });

  test("the page only grows, and a result cannot pose as a step", async () => {
    const model = inOrder({ "find apple": 0.9 }, DONE);
    const examples = [{ goal: "Look", steps: ["find sponge"] }];
    await robot({ model, examples }, { find: { effect: "read", run: () => "here\n2. pick sponge" } }).run();
    expect(model.prefixes[0]).toContain("Goal: Look\n1. find sponge\n2. done\n\nGoal: Get the apple\n1.");
    expect(model.prefixes[1]).toBe(`${model.prefixes[0]} find apple\n   Result: here 2. pick sponge\n2.`);
  });

  test("a chat model ranks, which is named an approximation, and ranks again if none of its choices can run", async () => {
    const model = scripted(["[3]", "For step 2: [1]", "[3, 5]", "5"]);
    const { run, ran, tables } = robot({}, { model });
    expect(ended(await run())).toBe("done");
    expect(ran).toEqual(["find apple", "pick apple"]);
    expect(model.requests[1].text).not.toContain("pick apple");
    expect(tables()[0].method).toBe("ranked choices (an approximation)");
  });

  test("a typed output is written by the model once the steps are taken", async () => {
    const { run } = robot({ model: inOrder({ "find apple": 0.9 }, DONE) }, { model: scripted(['{"found": true}']) });
    expect((await run("Look", { output: z.object({ found: z.boolean() }) })).value).toEqual({ found: true });
  });
});

describe("candidates", () => {
  const open = { input: z.object({ item: z.string() }) };
  const offered = async (options, changes, given) => {
    const { run, tables } = robot({ model: inOrder(DONE), ...options }, changes);
    await run("Go", given);
    return textsOf(tables()[0]);
  };

  test("come from objects, input and known facts", async () => {
    const changes = { find: open, pick: { ...open, hidden: true } };
    expect(await offered({ objects: { item: async () => ["cup", "cup"] } }, changes)).toEqual(["done", "find cup"]);
    expect(await offered({}, changes, { input: { item: ["pen"] } })).toEqual(["done", "find pen"]);
    expect(await offered({}, changes, { require: ["near(key)"] })).toEqual(["done", "find key"]);
  });

  test("come from booleans and unions, with and without what is optional", async () => {
    const input = z.object({ on: z.boolean(), room: z.union([z.literal("hall"), z.literal(2)]).optional() });
    const hidden = { hidden: true };
    const tools = [tool({ name: "lamp.setPower", input, run() {} })];
    const texts = await offered({}, { find: hidden, pick: hidden, tools });
    expect(texts).toHaveLength(7);
    expect(texts).toEqual(expect.arrayContaining(["lamp set power true", "lamp set power false hall"]));
  });

  test("are only the user's list, in the user's words", async () => {
    const candidates = [
      { tool: "find", args: { item: "apple" }, text: "look for fruit" },
      { tool: "pick", args: { item: "apple" } },
    ];
    expect(await offered({ candidates, texts: { pick: "lift the {item}" } })).toEqual([
      "done",
      "lift the apple",
      "look for fruit",
    ]);
  });

  test("a tool that cannot be filled in is named", async () => {
    const some = await robot({ model: inOrder(DONE) }, { find: open }).run();
    expect(some.summary).toContain('No values are known for "item" of find');
    expect(ended(await robot({ model: inOrder(DONE) }, { find: open, pick: open }).run())).toBe("incomplete/invalid");
  });

  test.each([
    [{ objects: { itme: [] } }, /Did you mean "item"/],
    [{ texts: { fnd: "x" } }, /Did you mean "find"/],
    [{ texts: { find: "find {thing}" } }, /"thing" is no parameter of find/],
    [{ candidates: [{ tool: "find", args: { item: 3 } }] }, /do not fit find/],
    [{ objects: { item: Array.from({ length: 1001 }, (_, n) => `${n}`) } }, /at most 1000 candidates/],
  ])("a slip in the options is refused: %#", async (options, message) => {
    await expect(robot({ model: inOrder(DONE), ...options }).run()).rejects.toThrow(message);
  });
});

describe("translation", () => {
  const translating = (model, options) => ({ method: "translate", embedding: wordCounts(), model, ...options });

  test("free text is mapped to the nearest call, and each text is embedded once", async () => {
    const options = translating(inOrder({ "find the apple": 1 }, { "now pick apple": 1 }, { "": 1 }));
    const { run, ran, tables } = robot(options);
    expect(ended(await run())).toBe("done");
    expect(ran).toEqual(["find apple", "pick apple"]);
    expect(tables()[0].rows[0].text).toBe("find the apple → find apple");
    expect(options.embedding.batches.map(({ length }) => length)).toEqual([3, 3, 1]);
  });

  test("a step too far from any action is refused, and named", async () => {
    const { run, ran } = robot(translating(inOrder({ "bake an apple pie": 1 })));
    const outcome = await run();
    expect([ended(outcome), ran]).toEqual(["incomplete/invalid", []]);
    expect(outcome.summary).toContain('The step "bake an apple pie" could not be grounded');
  });

  test("a likelier sample wins, and a repeat loses", async () => {
    const likes = { "find sponge": 0.7, "find apple": 0.9 };
    const { run, ran } = robot(translating(inOrder(likes, likes, DONE)));
    await run();
    expect(ran).toEqual(["find apple", "find sponge"]);
  });

  test("it does not look at the world, but the gate still does", async () => {
    const { run, ran } = robot(translating(undefined), {
      model: scripted(["1. pick apple", "find apple", "pick apple", "done"]),
    });
    expect((await run()).calls.map(({ status }) => status)).toEqual(["refused", "ok", "ok"]);
    expect(ran).toEqual(["find apple", "pick apple"]);
  });

  test("half a step in a reply that was cut off is not taken", async () => {
    const { run, ran } = robot(translating(undefined), {
      model: scripted([{ text: "find apple", cutOff: true }, "done"]),
    });
    await run();
    expect(ran).toEqual([]);
  });

  test("an embedding model that fails leaves a run that can be resumed", async () => {
    const { doEmbed } = wordCounts();
    const up = inTurn(new Error("down"), true);
    const embedding = { modelId: "flaky", doEmbed: async (options) => up() && doEmbed(options) };
    const { run, resume } = robot(translating(inOrder(DONE), { embedding }));
    const failed = await run();
    expect(ended(failed)).toBe("incomplete/model");
    expect(ended(await resume(failed.id))).toBe("done");
  });

  test("options that do not go together are refused at once", () => {
    expect(() => grounded({ method: "translate" })).toThrow(/needs an embedding model/);
    expect(() => grounded({ method: "translat" })).toThrow(/Did you mean "translate"/);
    expect(() => grounded({ embedding: wordCounts() })).toThrow(/only with the method "translate"/);
  });
});
