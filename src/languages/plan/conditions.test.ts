import { expect, test } from "vitest";
import { loosenedConditions } from "./conditions.js";
import { add, count, kitchen, planOf, step } from "./plans.fixture.js";
import { everyStep, parsePlan } from "./steps.js";

const toolbox = await kitchen({});
const stepsOf = (text) => [...everyStep(parsePlan(planOf(text)).steps)];
const SHORT = { when: "milk < 2" };

function isLoosened(before, after, { known = {}, as = "unfinished", undecided = false } = {}) {
  const steps = stepsOf(before);
  const old = {
    unfinished: [],
    [as]: steps,
    undecided: new Set(undecided ? steps : []),
    values: (name) => known[name],
  };
  return loosenedConditions(old, parsePlan(planOf(after)), toolbox).length > 0;
}

test.each([
  ["drops the condition", add('"milk"'), true],
  ["widens it", add('"milk"', { when: "milk < 2 || true" }), true],
  ["changes it", add('"milk"', { when: "milk < 20" }), true],
  ["respells the write", add('"Milk"'), true],
  ["hands the write to a model", step("Add it", { tools: "shopping.add" }), true],
  ["keeps it in other words", add('"milk"', { when: "2 > milk" }), false],
  ["narrows it", add('"milk"', { when: "milk < 2 && milk > 0" }), false],
  ["moves it to a group", step("If short", SHORT, add('"milk"')), false],
  ["leaves the write out", count('"milk"'), false],
])("a revision that %s", (_, revised, expected) => {
  expect(isLoosened(add('"milk"', SHORT), revised)).toBe(expected);
});

test("a condition that is known to hold need not be kept", () => {
  expect(isLoosened(add('"milk"', SHORT), add('"milk"'), { known: { milk: 1 } })).toBe(false);
});

test("a write that was skipped does not come back without its condition, though another write may", () => {
  const options = { known: { milk: 5 }, as: "skipped" };
  expect(isLoosened(add('"milk"', SHORT), add('"milk"'), options)).toBe(true);
  expect(isLoosened(add('"milk"', SHORT), add('"jam"'), options)).toBe(false);
});

test("a condition that could not be worked out may be rewritten, but not dropped", () => {
  const before = add('"milk"', { when: "milk.n < 2" });
  expect(isLoosened(before, add('"milk"', SHORT), { undecided: true })).toBe(false);
  expect(isLoosened(before, add('"milk"'), { undecided: true })).toBe(true);
});

test("a loop's element may be renamed", () => {
  const loop = (name) => add(name, { for: `${name} of stock`, when: `${name} !== "jam"` });
  expect(isLoosened(loop("food"), loop("item"))).toBe(false);
});

test("an expectation may not be put under another condition", () => {
  const expecting = (when) => count('"jam"', { when, expect: "result > 0" });
  expect(isLoosened(expecting("milk < 2"), expecting("false"))).toBe(true);
  expect(isLoosened(expecting("milk < 2"), expecting("milk < 2"))).toBe(false);
});
