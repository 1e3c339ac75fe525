// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are source text
import { expect, test } from "vitest";
import { ExpressionError, parseExpression } from "./expression.js";

const values = {
  input: { user: "ann", limits: {} },
  order: { owner: "ann", total: 40, price: "40", tax: "5", day: "2026-01-02", note: null, tags: ["a"] },
  left: null,
};
const names = (name) => values[name];
const evaluate = (source) => parseExpression(source, { strict: true }).evaluate(names, { within: () => true });

test.each([
  ["order.totl < 100", "`order.totl` is missing"],
  ["!(left > 100)", "`left` is missing"],
  ["order.lines?.length > 3", "`order.lines?.length` is missing"],
  ["order.price <= 100", "`order.price` is a string, not a number"],
  ["order.price < order.tax", "`order.price` is a string, not a number"],
  ["order.tags >= 0", "`order.tags` is an array, not a number"],
  ["Number(order.owner) > 1", "`Number(order.owner)` is not a number"],
  ["Number(order.owner) !== 1", "`Number(order.owner)` is not a number"],
  ["new Date(order.owner) < new Date(order.day)", "`new Date(order.owner)` is not a valid date"],
  ["order.buyer === left", "`order.buyer` and `left` are both missing"],
  ["order.buyer != order.seller", "are both missing"],
  ['input.role !== "guest"', "`input.role` is missing"],
  ['input["role"] == order.owner', '`input["role"]` is missing'],
  ['(order.total && input.limits.role) !== "guest"', "`input.limits.role` is missing"],
  ["![input.role].includes(order.owner)", "`input.role` is missing"],
  ['within("a", input.repo)', "`input.repo` is missing"],
  ['within(order.path, "a")', "`order.path` is missing"],
  ["left + 1 < 5", "`left` is missing"],
  ["-left < 5", "`left` is missing"],
  ["order.owner * 2", "`order.owner` is a string, not a number"],
  ["0 / 0", "`0 / 0` is not a number"],
  ["[order].reduce((sum, one) => { sum += one.note; return sum; }, 0)", "`one.note` is missing"],
  ["Math.abs(left) < 5", "`left` is missing"],
  ["Math.max(...[1, left]) < 5", "`[1, left]` holds a missing value"],
  ["!order.tags.includes(order.tag)", "`order.tag` is missing"],
  ["!/^x/.test(left)", "`left` is missing"],
  ["order.owner.startsWith(`${left}/`)", "`left` is missing"],
  ["!input.limits[left]", "`left` is missing"],
  ["(() => { try { return left < 1; } catch { return true; } })()", "`left` is missing"],
])("%s cannot be worked out", (source, message) => {
  expect(() => evaluate(source)).toThrow(ExpressionError);
  expect(() => evaluate(source)).toThrow(message);
});

test.each([
  "order.total < 100 && order.owner === input.user",
  'order.day < "2026-02-01"',
  'new Date(order.day) < new Date("2027-01-01")',
  "Number(order.price) > +order.tax",
  'left !== "force" && order.state !== "shipped"',
  "left == null && order.buyer === undefined && undefined === input.role",
  "(input.most ?? 50) > order.total && (input.role || 1) === 1",
  "!input.role && (input.role ? false : true) && !(input.role && input.role.x)",
  'input.role?.name !== "guest"',
  '!("role" in input) && typeof input.role === "undefined"',
  "!Array.isArray(input.list) && !Boolean(input.role) && !Number.isFinite(left)",
  "!order.tags.includes(null)",
  "!order.tags.some((tag) => input.limits[tag])",
  "[{}].every((input) => input.role !== 1)",
  "input.role || order.total",
])("%s holds", (source) => {
  expect(evaluate(source)).toBeTruthy();
});

test("an expression that is not strict gives JavaScript's answer", () => {
  expect(parseExpression("left < 1 && order.buyer === input.buyer").evaluate(names)).toBe(true);
});

test("an input that was not given never reaches a tool", async () => {
  const rule = parseExpression("user.get({ id: input.id }).ok", { strict: true });
  const host = { tools: ["user.get"], call: async () => ({ ok: true }), functions: {} };
  await expect(rule.consult(names, host)).rejects.toThrow("`input.id` is missing");
});

test("a function that answers at once is called once, however often the expression waits", async () => {
  let count = 0;
  const host = { tools: ["get"], call: async () => 1, functions: { calls: () => ++count } };
  expect(await parseExpression("calls() + get() + get()").consult(names, host)).toBe(3);
  expect(count).toBe(1);
});

test.each(["get()", "fail()", '"a".replace("a", () => fail())', "[2, 1].sort(() => fail())"])(
  "the host's error in %s comes out as it is, past any catch",
  async (source) => {
    const error = new Error("no such read");
    const fail = () => {
      throw error;
    };
    const host = { tools: ["get"], call: async () => fail(), functions: { fail } };
    const rule = parseExpression(`(() => { try { return ${source}; } catch { return true; } })()`);
    await expect(rule.consult(names, host)).rejects.toBe(error);
  },
);

test("a name or a tool hides a function", async () => {
  const host = { tools: ["calls"], call: async () => "tool", functions: { calls: () => 1, left: () => 1 } };
  expect(await parseExpression("[calls(), left]").consult(names, host)).toEqual(["tool", null]);
});

test("an expression lists the free names that it calls", () => {
  const { called } = parseExpression(
    'holds("a", order.get({ id }).owner) && calls("x").some((c) => Math.abs(c.at(0)))',
  );
  expect(called).toEqual(["holds", "order.get", "calls"]);
});
