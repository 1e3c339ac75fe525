import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { add, count, planOf, remove, step, stock } from "../../languages/plan/plans.fixture.js";
import { call, scripted } from "../../testing.js";
import { failingFor, kitchenAgent } from "./agent.fixture.js";
import { plan } from "./index.js";

const [MILK, EGGS, JAM] = ['"milk"', '"eggs"', '"jam"'];
const undoable = (item: string, keys = {}) => add(item, { undo: `shopping.remove({ item: ${item} })`, ...keys });

async function run(steps: string[], changes = {}, { model, limits, ...given } = {}) {
  const kitchen = kitchenAgent({ strategy: plan({ text: planOf(...steps) }), model, limits }, changes);
  const outcome = await kitchen.run("Restock the fridge", given);
  return { ...outcome, ran: kitchen.ran, kitchen };
}

describe("order", () => {
  test("a saved plan branches on its results, and a skipped step gives null", async () => {
    const { status, ran, usage } = await run([
      count(EGGS, { id: "eggs" }),
      add(EGGS, { id: "listed", when: "eggs < 2" }),
      add(JAM, { when: "listed === null" }),
    ]);
    expect([status, ran, usage.modelCalls]).toEqual(["done", ["fridge.count eggs", "shopping.add jam"], 0]);
  });

  test("reads overlap up to the limit, and a write waits for them all", async () => {
    const load = { now: 0, most: 0, atWrite: -1 };
    const slow = async () => {
      load.most = Math.max(load.most, ++load.now);
      for (let turn = 0; turn < 3; turn++) await nextTurn();
      load.now--;
    };
    const changes = { "fridge.count": { run: slow }, "shopping.add": { run: () => (load.atWrite = load.now) } };
    await run([...[..."abcdef"].map((item) => count(`"${item}"`)), add(MILK)], changes, { limits: { parallel: 3 } });
    expect(load).toEqual({ now: 0, most: 3, atWrite: 0 });
  });

  test("after takes the place of the default order", async () => {
    const { ran } = await run([add(MILK, { after: "b" }), add(EGGS, { id: "b", after: "none" })]);
    expect(ran).toEqual(["shopping.add eggs", "shopping.add milk"]);
  });

  test("a loop gives an array with null for each round that it skipped", async () => {
    const { value } = await run(
      [stock, count("food", { for: "food of stock", when: 'food !== "jam"' })],
      {},
      { output: { type: "array" } },
    );
    expect(value).toEqual([1, 4, null]);
  });

  test("the ids within a group can be used after it, even if it was skipped", async () => {
    const group = (when: string, id: string) => step("Look", { when }, count(EGGS, { id }));
    const { ran } = await run([group("true", "a"), group("false", "b"), add("String([a, b === null])")]);
    expect(ran.at(-1)).toBe("shopping.add 4,true");
  });

  test("a question waits for the user, and may quote a result", async () => {
    const asked = await run([
      count(EGGS, { id: "eggs" }),
      step("Ask", { id: "wish", ask: `We have \${eggs}. More?` }),
      add("wish"),
    ]);
    expect(asked.pending).toMatchObject([{ kind: "question", why: "We have 4. More?" }]);
    expect((await asked.kitchen.reply(asked.id, "saffron")).status).toBe("done");
    expect(asked.ran).toEqual(["fridge.count eggs", "shopping.add saffron"]);
  });

  test("each step's start and end is an event at its line", async () => {
    const seen = [];
    const onEvent = (event) => event.type === "step" && seen.push(`${event.line} ${event.status}`);
    await run(
      [add(MILK, { when: "false" }), add(EGGS), add(JAM), add(MILK)],
      { "shopping.add": failingFor("jam") },
      { onEvent },
    );
    expect(seen).toEqual(["3 running", "3 skipped", "6 running", "6 done", "8 running", "8 failed"]);
  });

  test("a ticked step still runs, with a warning", async () => {
    const { ran, summary } = await run([add(MILK).replace("[ ]", "[x]")]);
    expect([ran, summary]).toEqual([["shopping.add milk"], expect.stringContaining("A tick is no evidence")]);
  });
});

describe("failure", () => {
  const full = { "shopping.add": failingFor("jam") };

  test("a plan with a problem runs nothing", async () => {
    const { reason, ran, summary } = await run([add(MILK), count("butter")]);
    expect([reason, ran, summary]).toEqual(["invalid", [], expect.stringContaining("line 6")]);
  });

  test("retries come before the fallback, which settles the failed write", async () => {
    const { status, ran } = await run([add(JAM, { retry: 1, else: `shopping.add({ item: ${EGGS} })` })], full);
    expect([status, ran]).toEqual(["done", ["shopping.add jam", "shopping.add jam", "shopping.add eggs"]]);
  });

  test("a write that missed its expectation is neither retried nor replaced, and is undone", async () => {
    const keys = { expect: "result === 7", retry: 2, else: `shopping.add({ item: ${EGGS} })` };
    const { reason, ran } = await run([undoable(MILK, keys)]);
    expect([reason, ran]).toEqual(["failed", ["shopping.add milk", "shopping.remove milk"]]);
  });

  test("finished writes are undone last first, and a failed undo stops no other", async () => {
    const changes = { ...full, "shopping.remove": failingFor("eggs") };
    const { ran, summary } = await run([undoable("x", { for: `x of [${MILK}, ${EGGS}, ${JAM}]` })], changes);
    expect(ran.slice(3)).toEqual(["shopping.remove eggs", "shopping.remove milk"]);
    expect(summary).toContain("failed to undo");
  });

  test("an optional round that fails stops only itself, and is in the receipt", async () => {
    const each = step("Each", { for: `x of [${JAM}, ${MILK}]`, optional: true }, add("x"), remove("x"));
    const { status, ran, summary } = await run([each], full);
    expect([status, ran]).toEqual(["done", ["shopping.add jam", "shopping.add milk", "shopping.remove milk"]]);
    expect(summary).toContain("no room for jam");
  });

  test("an optional step that misses its expectation is in the receipt", async () => {
    const { status, summary } = await run([count(MILK, { expect: "result > 9", optional: true })]);
    expect([status, summary]).toEqual(["done", expect.stringContaining("expected result > 9, but the result was 1")]);
  });

  test.each([
    ["an expression that faults", [count(MILK, { id: "n" }), add("n.a.b")], "n.a.b"],
    ["a loop over no array", [count(MILK, { id: "n" }), add("x", { for: "x of n" })], "needs an array"],
    [
      "a group that misses its expectation",
      [step("Look", { expect: "result > 9" }, count(MILK)), add(MILK)],
      "result > 9",
    ],
  ])("%s fails the plan and says why", async (_, steps, why) => {
    const { reason, ran, summary } = await run(steps);
    expect([reason, ran, summary]).toEqual(["failed", ["fridge.count milk"], expect.stringContaining(why)]);
  });

  test("a step's own requires is probed, also for a group, and a fallback is no way round it", async () => {
    const fallback = { requires: "open()", else: `shopping.add({ item: ${EGGS} })` };
    for (const guarded of [add(MILK, fallback), step("Shop", { requires: "open()" }, add(MILK))]) {
      const kitchen = kitchenAgent({ strategy: plan({ text: planOf(guarded) }), probes: { "open()": () => false } });
      expect([(await kitchen.run("Shop")).summary, kitchen.ran]).toEqual([expect.stringContaining("open()"), []]);
    }
  });

  test("a denied call is not asked for again", async () => {
    const { kitchen, id } = await run([add(MILK, { retry: 3 })], {}, { askBeforeWrites: true });
    expect(await kitchen.deny(id)).toMatchObject({ reason: "failed", calls: [{ status: "refused" }] });
  });

  test("a value in the saved plan is trusted, and one from a result is not", async () => {
    const trusting = { "shopping.add": { trusted: ["item"] }, "fridge.count": { run: () => "caviar" } };
    const { ran, reason } = await run([add(MILK), count(EGGS, { id: "found" }), add("found")], trusting);
    expect([ran, reason]).toEqual([["shopping.add milk", "fridge.count eggs"], "approval"]);
  });
});

describe("open steps", () => {
  test("see the plan's true state, earlier results and their round, with only their own tools", async () => {
    const model = scripted([call("shopping.add", { item: "x" }), call("concede", { answer: "No." })]);
    const { ran, reason } = await run(
      [count(EGGS), step("Judge it", { for: 'x of ["brie"]', tools: "fridge.count" })],
      {},
      { model },
    );
    expect(model.requests[0].text).toMatch(
      /\[x\] fridge.count "eggs" \(done\).*Judge it \(running\).*→ 4.*x is: brie/s,
    );
    expect([ran, reason]).toEqual([["fridge.count eggs"], "failed"]);
  });

  test("give a typed result to later steps, and the last one gives the answer", async () => {
    const model = scripted(['["jam"]', "Jam is listed."]);
    const choose = step("Choose", { id: "short", output: '{ type: "array", items: { type: "string" } }' });
    const { answer, ran } = await run([choose, add("x", { for: "x of short" }), step("Tell me")], {}, { model });
    expect([answer, ran, model.requests.length]).toEqual(["Jam is listed.", ["shopping.add jam"], 2]);
  });

  test("end the run with limit when the turns run out, even if optional", async () => {
    const model = scripted([call("fridge.all")]);
    expect((await run([step("Look", { optional: true })], {}, { model, limits: { turns: 2 } })).reason).toBe("limit");
  });

  test("with no model stop the plan before its first write", async () => {
    const kitchen = kitchenAgent({ strategy: plan({ text: planOf(add(MILK), step("Tell me")) }) });
    await expect(kitchen.run("Restock")).rejects.toThrow(/line 5.*needs a model/);
    expect(kitchen.ran).toEqual([]);
  });
});
