// JavaScript as models and people write it.
import { expect, test } from "vitest";
import { Toolbox } from "../../core/toolbox.js";
import { readProgram } from "./check.js";
import { parseCall, parseExpression } from "./expression.js";
import { perform } from "./perform.js";

const input = { type: "object", additionalProperties: true };
const names = ["orders.list", "orders.find", "order.get", "count", "fail"];
const toolbox = await Toolbox.of(names.map((name) => ({ name, input, run() {} })));

async function run(text, limits = {}) {
  const { program, problems } = await readProgram(text, toolbox);
  expect(problems).toEqual([]);
  const calls = [];
  async function call(_, tool) {
    calls.push(tool);
    return tool === "fail" ? { error: "no", kind: "tool" } : { value: [1, 2] };
  }
  return { ...(await perform(program.code, { call, input: { n: 2 }, limits })), calls };
}

const MAIN = "async function main() { return (await count({})).length; }";

test.each([
  "const orders = await orders.list({}); return orders.length;",
  "const orders = await orders.find({ open: true }); return orders.find((n) => n > 1);",
  "for (const order of [1]) return (await order.get({ id: order })).length;",
  "const count = (await count({})).length; return count;",
  "const { length: count } = await count({}); return count;",
  `${MAIN}\nmain().catch(console.error);`,
  `${MAIN}\nmain().then((n) => n).catch((error) => { console.error(error); process.exit(1); });`,
  `${MAIN}\nmain().then(console.log).catch(console.error);`,
  `${MAIN}\nvoid main();`,
  `export default ${MAIN}`,
  `export default ${MAIN}\nawait main();`,
  `export ${MAIN}\nexport default main;`,
  "export default async function () { return (await count({})).length; }",
  "export default async ({ n }) => { await count({}); return n; };",
  "export const all = await count({});\nexport default all.length;",
  "const all = Object.freeze(await count({})); console.table(all); try { all.pop(); } catch {} return all.length;",
])("%j makes one call and gives 2", async (text) => {
  const { value, calls } = await run(text);
  expect(value).toBe(2);
  expect(calls).toHaveLength(1);
});

test("a closing catch that only logs does not hide a failure", async () => {
  expect((await run("(async () => { await fail({}); })().catch(console.error);")).fault?.kind).toBe("tool");
});

test.each(["Number", "parseInt"])("a long id that %s rounded reaches no tool", async (convert) => {
  const { fault, calls } = await run(`await order.get({ id: ${convert}("9130000000000000517") });`);
  expect(fault?.kind).toBe("rounded");
  expect(calls).toEqual([]);
});

test("JSON.parse keeps every digit of a long id", async () => {
  expect((await run(`return JSON.parse('{"id":9130000000000000517}').id;`)).value).toBe("9130000000000000517");
});

test.each(["set.values().next();", "for (const n of set) break;"])("%s pays for a set's gaps", async (first) => {
  const text = (from) => `const set = new Set(Array.from({ length: 8000 }, (_, n) => n));
    for (let n = ${from}; n < ${from + 5000}; n++) set.delete(n);
    for (let n = 0; n < 5000; n++) { ${first} }`;
  expect((await run(text(8000), { steps: 1_000_000 })).fault).toBeUndefined();
  expect((await run(text(0), { steps: 1_000_000 })).fault?.kind).toBe("limit");
});

test.each([
  ["a < 2 and b", '"&&" in place of "and"'],
  ["not a OR b", '"!" in place of "not", and "||" in place of "OR"'],
  ['"x" not in tags', "includes"],
])("%s is told the operator to write", (source, advice) => {
  expect(() => parseExpression(source)).toThrow(advice);
});

test.each(['add(item="milk")', 'add({ item = "milk" })', 'add(item: "milk")'])("%s is shown as an object", (source) => {
  expect(() => parseCall(source)).toThrow('add({ item: "milk" })');
});

test("a closing then that logs a call's result still makes the call", async () => {
  const { calls } = await run("(async () => {})().then(async () => console.log(await count({})));");
  expect(calls).toEqual(["count"]);
});
