import { expect, test } from "vitest";
import { ExpressionError, parseCall, parseExpression } from "./expression.js";

const evaluate = (source, values = {}) => parseExpression(source).evaluate((name) => values[name]);

test("an expression reads its names, which outrank the built-ins, and changes none of them", () => {
  const values = { stock: [3, 1], Map: 5 };
  expect(evaluate("{ least: stock.sort()[0], first: stock[0], none: undefined, Map }", values)).toEqual({
    least: 1,
    first: 1,
    Map: 5,
  });
  expect(values.stock).toEqual([3, 1]);
});

test("an assignment is refused as a value, where it is a slip for a comparison", () => {
  for (const source of ["a = 1", "result.status = 'paid'", "xs.some((x) => x.ok = true)"]) {
    expect(() => parseExpression(source)).toThrow(/Compare with/);
  }
  expect(evaluate('["a"].reduce((all, key) => { all[key] = 1; return all; }, {})')).toEqual({ a: 1 });
});

test("its names are the free ones", () => {
  expect(parseExpression("xs.map((x) => Math.max(x, floor)).length + x.a").names).toEqual(["xs", "floor", "x"]);
});

test.each(["", "1 +", "1); (2", "1) + (2", "this", "a = 1", "Math.nope(1)", "[].nope()"])(
  "%j is refused when it is read",
  (source) => {
    expect(() => parseExpression(source)).toThrow(ExpressionError);
  },
);

test.each([
  ["a.b.c", /Cannot read "c" of undefined/],
  ["b", /b is not defined/],
  ["Date.now()", /clock/],
  ["Math.random()", /random/],
  ['"x".repeat(1e9)', /limit/],
])("%s fails when it is evaluated", (source, message) => {
  expect(() => evaluate(source, { a: {} })).toThrow(message);
});

test("a probe calls the host from anywhere, each call once, and can read the clock", async () => {
  const asked = [];
  const host = {
    tools: ["order.get"],
    call: async (_, { id }) => ({ owner: asked.push(id) }),
    functions: { holds: async (_, owner) => owner < 3 },
  };
  const probe = parseExpression('Date.now() > 0 && ids.every((id) => holds("user", order.get({ id }).owner))');
  expect(await probe.consult((name) => ({ ids: ["a", "b"] })[name], host)).toBe(true);
  expect(asked).toEqual(["a", "b"]);
});

test("a call is a name and one expression", () => {
  const { tool, args } = parseCall("await shopping.add({ item });");
  expect([tool, args.evaluate(() => "milk")]).toEqual(["shopping.add", { item: "milk" }]);
});
