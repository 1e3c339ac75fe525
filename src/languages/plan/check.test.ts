import { describe, expect, test } from "vitest";
import { checkPlan } from "./check.js";
import { add, COUNT_FIRST, count, kitchen, planOf, remove, step, stock } from "./plans.fixture.js";

const [MILK, EGGS] = ['"milk"', '"eggs"'];
const counted = count(MILK, { id: "milk" });

async function check(steps: string[], options = {}, toolbox = kitchen()) {
  const { problems, warnings } = await checkPlan(planOf(...steps), await toolbox, options);
  return {
    codes: problems.map(({ code }) => code),
    lines: problems.map(({ line }) => line),
    message: problems.map(({ message }) => message).join("\n"),
    warnings: warnings.map(({ line }) => line),
  };
}

describe("names and arguments", () => {
  test("every problem comes at once, at its key's line, with the nearest name", async () => {
    const steps = [
      step("Count", { id: "milk", call: "fridge.cuont({})" }),
      count("7"),
      count(MILK, { when: "mlik < 2" }),
    ];
    const { codes, lines, message } = await check(steps);
    expect(codes).toEqual(["unknown-tool", "bad-arguments", "unknown-name"]);
    expect(lines).toEqual([5, 7, 10]);
    expect(message).toMatch(/"fridge.count".*string.*"milk"/s);
  });

  test.each([
    ["a result from further down", [count("later"), count(MILK, { id: "later" })], "unknown-name"],
    [
      "a name from inside a loop",
      [stock, step("Each", { for: "x of stock" }, count("x", { id: "n" })), count("n")],
      "unknown-name",
    ],
    ["a loop's element after the loop", [stock, count("x", { for: "x of stock" }), count("x")], "unknown-name"],
    ["a step's own result", [count("me", { id: "me" })], "cycle"],
    [
      "steps that wait for each other",
      [count(MILK, { id: "a", after: "b" }), count(EGGS, { id: "b", after: "a" })],
      "cycle",
    ],
    ["a wait for a write below", [count(MILK, { after: "b" }), remove(EGGS, { id: "b" })], "cycle"],
    ["an id used twice", [counted, counted], "syntax"],
    ["an unknown tool in an undo", [count(MILK, { undo: "nothing({})" })], "unknown-tool"],
    ["an unknown tool of an open step", [step("Think", { tools: "fridge.count, web.search" })], "unknown-tool"],
    ["a bad fallback", [count(MILK, { else: "fridge.count({})" })], "bad-arguments"],
  ])("%s is a problem", async (_, steps, code) => {
    expect((await check(steps)).codes).toEqual([code]);
  });

  test("a missing input is a problem once the input is known, unless the plan foresees it", async () => {
    expect((await check([count("input.food")])).codes).toEqual([]);
    expect((await check([count("input.food")], { input: { foot: "jam" } })).message).toMatch(/no input "food".*"foot"/);
    expect((await check([count('input.food ?? "jam"')], { input: {} })).codes).toEqual([]);
    expect((await check([count("input.food", { when: "input.food" })], { input: {} })).codes).toEqual([]);
  });

  test("ticked and open steps earn a warning and no problem", async () => {
    const { codes, warnings } = await check([count(MILK).replace("[ ]", "[x]"), step("Think")]);
    expect([codes, warnings]).toEqual([[], [3, 5]]);
  });
});

describe("preconditions", () => {
  const each = (name: string, more = {}) => ({ for: `${name} of stock`, ...more });

  test.each([
    ["an earlier step", [counted, add(MILK)]],
    [
      "a step on the same branch",
      [counted, count(EGGS, { when: "milk < 2" }), add(EGGS, { when: "2 > milk && milk" })],
    ],
    [
      "both sides of a branch",
      [counted, count(EGGS, { when: "milk < 2" }), count(EGGS, { when: "milk >= 2" }), add(EGGS)],
    ],
    ["a call and its fallback", [count(MILK, { else: `fridge.count({ item: ${MILK} })` }), add(MILK)]],
    [
      "an optional step whose result is tested",
      [count(MILK, { id: "n", optional: true }), add(MILK, { when: "n !== null" })],
    ],
    ["the same optional group", [step("Try", { optional: true }, counted, add(MILK))]],
    ["the same round", [stock, step("Each", each("x"), count("x"), add("x"))]],
    ["an earlier loop over the same list", [stock, count("x", each("x")), add("y", each("y"))]],
    ["a loop over a written list", [count("x", { for: `x of [${MILK}, ${EGGS}]` }), add(EGGS)]],
    ["a step that restores it", [counted, remove(MILK), count(MILK), add(MILK)]],
    ["each round restoring it", [counted, stock, step("Each", each("x"), add(MILK), remove(MILK), count(MILK))]],
    [
      "a step whose spoiler is on the other branch",
      [counted, remove(MILK, { when: "milk" }), add(MILK, { when: "!milk" })],
    ],
    ["a chain of after", [counted, count(EGGS, { id: "b", after: "milk" }), add(MILK, { after: "b" })]],
  ])("are met by %s", async (_, steps) => {
    expect(await check(steps)).toMatchObject({ codes: [], warnings: [] });
  });

  test.each([
    ["nothing", [counted, add(EGGS)], /counted\("eggs"\).*calls fridge\.count/],
    ["a later step", [add(MILK), counted], /no step before it/],
    ["one branch", [counted, count(EGGS, { when: "milk < 2" }), add(EGGS)], /only if it runs/],
    ["an optional step", [count(MILK, { optional: true }), add(MILK)], /only if it runs/],
    ["a call whose fallback does not", [count(MILK, { else: "fridge.all({})" }), add(MILK)], /only if it runs/],
    ["a loop that may be empty", [stock, count(MILK, each("x")), add(MILK)], /only if it runs/],
    [
      "a loop that skips elements",
      [stock, count("x", each("x", { when: "x" })), add("y", each("y"))],
      /counted\(item\)/,
    ],
    ["a step that it does not wait for", [counted, stock, add(MILK, { after: "stock" })], /"after" milk/],
    ["a step that a branch undoes", [counted, remove(MILK, { when: "milk" }), add(MILK)], /line 7 undoes/],
    [
      "a step that an earlier round undoes",
      [counted, stock, step("Each", each("x"), add(MILK), remove(MILK))],
      /another round/,
    ],
    [
      "a step, if the plan's own requires is not",
      [count(MILK, { requires: "listed(item)" })],
      /listed\("milk"\).*shopping\.add/,
    ],
  ])("are not met by %s", async (_, steps, message) => {
    expect(await check(steps)).toMatchObject({
      codes: ["unmet-precondition"],
      message: expect.stringMatching(message),
    });
  });

  test("two unordered steps conflict when one undoes what the other needs", async () => {
    const steps = (after: string) => [counted, add(MILK, { id: "listed", after: "milk" }), remove(MILK, { after })];
    expect(await check(steps("milk"))).toMatchObject({
      codes: ["conflict"],
      message: expect.stringMatching(/"after" listed/),
    });
    expect((await check(steps("listed"))).codes).toEqual([]);
  });

  test("a forbidden fact is met at the start, and spoiled by a repeat", async () => {
    const once = kitchen({ "shopping.add": { requires: ["not listed(item)"], ensures: ["listed(item)"] } });
    expect((await check([add(MILK), add(EGGS)], {}, once)).codes).toEqual([]);
    expect((await check([add(MILK), add(MILK)], {}, once)).lines).toEqual([6]);
  });

  test.each([
    ["a computed argument", [counted, stock, add("stock[0]")], [10]],
    ["an open step", [step("Count things"), add(MILK)], [3, 5]],
    ["a removal of something computed", [counted, stock, remove("stock[0]"), add(MILK)], [12]],
  ])("are left unjudged, and said to be, after %s", async (_, steps, warnings) => {
    expect(await check(steps)).toMatchObject({ codes: [], warnings });
  });

  test("that are probed are left to run time", async () => {
    const probed = kitchen(COUNT_FIRST, { "counted(item)": "true" });
    expect(await check([add(MILK)], {}, probed)).toMatchObject({ codes: [], warnings: [4] });
  });

  test("may hold from the start", async () => {
    expect((await check([add(MILK)], { facts: ['counted("milk")'] })).codes).toEqual([]);
  });

  test("are normalizeReply by the steps that the planner finds from what surely holds", async () => {
    const chain = kitchen({ ...COUNT_FIRST, "shopping.remove": { requires: ["listed(item)"] } });
    const [countIt, addIt] = ['fridge.count({item: "milk"})', 'shopping.add({item: "milk"})'];
    expect((await check([counted, remove(MILK)], {}, chain)).message).toContain(`a step that calls ${addIt}.`);
    const maybe = count(MILK, { optional: true });
    expect((await check([maybe, remove(MILK)], {}, chain)).message).toContain(`${countIt}, then ${addIt}.`);
  });
});

describe("goals", () => {
  test.each([
    ["listed(milk)", [counted, add(MILK)], [], 0],
    ["shopping.add", [counted, add(MILK)], [], 0],
    ["listed(milk)", [counted, add(MILK, { when: "milk < 2" })], [], 1],
    ["listed(eggs)", [counted, add(MILK)], ["unmet-goal"], 0],
    ["listed(milk)", [counted, add(MILK), remove(MILK)], ["unmet-goal"], 0],
    ["shopping.add", [counted], ["unmet-goal"], 0],
    ["shoping.add", [counted], ["unmet-goal"], 0],
  ])("%s is judged at the plan's end (%#)", async (goal, steps, codes, warnings) => {
    const found = await check(steps, { require: [goal] });
    expect([found.codes, found.warnings.length]).toEqual([codes, warnings]);
  });
});
