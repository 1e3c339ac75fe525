import { expect, test } from "vitest";
import { Toolbox } from "../../core/toolbox.js";
import { checkPlan } from "../plan/check.js";
import { checkProgram } from "./check.js";

const closed = (properties) => ({ type: "object", properties, additionalProperties: false });
const ORDER = {
  ...closed({
    total: { type: "number" },
    lines: { type: "array", items: { $ref: "#/$defs/line" } },
    buyer: { anyOf: [{ type: "object", properties: { name: { type: "string" } } }, { type: "null" }] },
    prices: { type: "object", additionalProperties: closed({ net: { type: "number" } }) },
    extra: {},
  }),
  $defs: { line: closed({ sku: { type: "string" } }) },
};
const toolbox = await Toolbox.of([
  { name: "order.get", effect: "read", output: ORDER, run() {} },
  { name: "untyped", effect: "read", run() {} },
  { name: "pay", input: closed({ amount: { type: "number" } }), requires: ["amount <= 500"], run() {} },
]);
const inProgram = (text) => checkProgram(`const order = await order.get({});\n${text}`, toolbox);
const inPlan = (...keys) =>
  checkPlan(
    ["- Get\n  - id: order\n  - call: order.get({})\n- Use", ...keys, "call: untyped({})"].join("\n  - "),
    toolbox,
  );

test.each([
  "return order.totl;",
  'return order?.["totl"];',
  "const { totl } = order;",
  "return order.total.totl;",
  "return order.lines.totl;",
  "return order.lines[0].totl;",
  "return order.prices.jam.totl;",
  "for (const line of order.lines ?? []) console.log(line.totl);",
  "return order.lines.filter((line) => line.sku).map(({ totl }) => totl);",
  "return order.lines.reduce((sum, line) => sum + line.totl, 0);",
  "return order.lines.find((line) => line.sku).totl;",
  "return (await Promise.all([1].map(() => order.get({}))))[0].totl;",
])("%s reads a field that cannot be there", async (text) => {
  const { problems } = await inProgram(text);
  expect(problems).toMatchObject([{ code: "unknown-field", line: 2, message: expect.stringContaining('"totl"') }]);
});

test.each([
  "return [order.lines.length, order.lines[0].sku.length, order.total.toFixed(2), order.buyer?.name];",
  "return [order.extra.any, order.prices.jam.net, (await untyped({})).any];",
  "order.seen = true; return order.seen;",
  "let one = order; one = { other: 1 }; return one.other;",
  "return [{ other: 1 }].map((order) => order.other);",
  "{ const order = { other: 1 }; return order.other; }",
  "try { throw { other: 1 }; } catch (order) { return order.other; }",
])("%s is sound", async (text) => {
  expect(await inProgram(text)).toEqual({ problems: [], warnings: [] });
});

test("a field that an open type does not list is a warning, with the nearest name", async () => {
  expect(await inProgram("return order.buyer.nam;")).toMatchObject({
    problems: [],
    warnings: [{ code: "unknown-field", line: 2, message: expect.stringContaining('Did you mean "name"?') }],
  });
});

test.each([
  [["when: order.totl > 5"], 5],
  [["for: line of order.lines", "when: line.totl"], 6],
  [["for: { totl } of order.lines"], 5],
])("in a plan, %j reads a field that cannot be there", async (keys, line) => {
  expect((await inPlan(...keys)).problems).toMatchObject([{ code: "unknown-field", line }]);
});

test("in a plan, result and an open step's output have types too", async () => {
  const text =
    "- Get\n  - call: order.get({})\n  - expect: result.totl\n- Think\n  - id: n\n  - output: number\n- Go\n  - when: n.value";
  expect((await checkPlan(text, toolbox)).problems.map(({ line }) => line)).toEqual([3, 8]);
});

test.each([
  [checkPlan, "- Pay\n  - call: pay({ amount: 900 })"],
  [checkProgram, "\nawait pay({ amount: 900 });"],
])("a contract's expression is reported as not judged", async (check, text) => {
  expect(await check(text, toolbox)).toMatchObject({
    problems: [],
    warnings: [{ line: 2, message: expect.stringMatching(/^Not judged.*amount <= 500/) }],
  });
});
