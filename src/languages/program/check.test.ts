import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { Toolbox } from "../../core/toolbox.js";
import { checkProgram, readProgram } from "./check.js";
import { branching, OPENING, runs } from "./grammar.fixture.js";
import { perform } from "./perform.js";
import { toolbox as open } from "./programs.fixture.js";

const item = z.object({ item: z.string() });
const toolbox = await Toolbox.of(
  [
    { name: "mail.list", effect: "read" },
    { name: "mail.send", input: z.object({ to: z.string(), body: z.string() }) },
    { name: "count-items", input: item, ensures: ["counted(item)"] },
    { name: "add", input: item, requires: ["counted(item)"], ensures: ["listed(item)"] },
    { name: "delete", input: item },
  ].map((one) => ({ ...one, run() {} })),
);
const problemsOf = async (text, options) => (await checkProgram(text, toolbox, options)).problems;

test.each([
  ["class A {}", "syntax", /Classes/],
  ["return this.x;", "syntax", /this/],
  ["function* g() {}", "syntax", /Generators/],
  ['import fs from "node:fs";', "syntax", /cannot import/],
  ['await import("node:fs");', "syntax", /cannot import/],
  ["String.raw`a`;", "syntax", /Tagged/],
  ["with ({}) {}", "syntax", /with statement/],
  ["return 1n;", "syntax", /BigInt/],
  ["return { get a() { return 1; } };", "syntax", /Getters/],
  ["return { toString: () => 'a' };", "syntax", /toString/],
  ["return /a/d;", "syntax", /flags/],
  ["return new Promise(() => {});", "syntax", /async function/],
  ["const a = 1; a++;", "syntax", /constant/],
  ["const a: number = 1;", "syntax", /./],
  ["{ const mail = { list() {} }; mail.list(); }", "syntax", /Rename the variable/],
  ['[].map((_delete) => _delete({ item: "a" }));', "syntax", /Rename the variable/],
  ["return 9130000000000000517;", "syntax", /Write it as text/],
  ['await mail.send({ to: 3.10, body: "x" });', "bad-arguments", /Write "3.10"/],
  ["return process.env;", "unknown-name", /not available/],
  ['await fetch("x");', "unknown-name", /not available/],
  ["return eval('1');", "unknown-name", /not available/],
  ["await Promise.race([]);", "unknown-name", /order of their calls/],
  ["Object.getPrototypeOf({});", "unknown-name", /not supported/],
  ["[].fliter(String);", "unknown-name", /Did you mean "filter"/],
  ["Math.max.apply(null, []);", "unknown-name", /method "apply"/],
  ["input.name.trimm();", "unknown-name", /Did you mean "trim"/],
  ["const total = 1; return totl;", "unknown-name", /Did you mean "total"/],
  ["return mails.map(String);", "unknown-name", /not defined/],
  ["total = 1;", "unknown-name", /not declared/],
  ["await mail.lst({});", "unknown-tool", /Did you mean "mail.list"/],
  ["await mail_list({});", "unknown-tool", /Did you mean "mail.list"/],
  ['await mail["send"]({});', "unknown-tool", /not a value/],
  ["const go = mail.send;", "unknown-tool", /not a value/],
  ["await mail.send.call(null, {});", "unknown-tool", /No tool/],
  ['await mail.send({ to: 7, body: "x" });', "bad-arguments", /to: /],
  ["await mail.send();", "bad-arguments", /to: /],
  ['await mail.send("a", "b");', "bad-arguments", /one object/],
  ["await ensure(1 > 2, () => 1);", "bad-arguments", /functions/],
  ['await add({ item: "a" }); await count_items({ item: "a" });', "unmet-precondition", /Call count_items first/],
])("%s is a problem at its line", async (text, code, message) => {
  expect(await problemsOf(`await mail.list();\n\n${text}`)).toEqual([
    { code, line: 3, message: expect.stringMatching(message) },
  ]);
});

test.each([
  'await _delete({ item: "a" });',
  'await add({ item: await count_items({ item: "a" }) });',
  'await list(); await go(); function go() { return add({ item: "a" }); } function list() { return count_items({ item: "a" }); }',
  "const tools = { shout: (text) => text }; return tools.shout('a');",
  "const Map = 1, ask = 2, package = 3; return Map + ask + package;",
  "\ufeff#!/usr/bin/env surefoot\r\nreturn 1;\r\n",
])("%j has none", async (text) => expect(await problemsOf(text)).toEqual([]));

test.each(["", "// later", "async function main() { await mail.list(); }"])(
  "%j does nothing, and is told so",
  async (text) => {
    expect(await problemsOf(text)).toMatchObject([{ code: "syntax", line: 1 }]);
  },
);

test("what the run requires, knows and was given counts", async () => {
  const text = "await add({ item: input.item });";
  const report = await checkProgram(text, toolbox, {
    facts: ['counted("a")'],
    require: ["listed(a)", "mail.send"],
    input: {},
  });
  expect(report).toMatchObject({ problems: [{ code: "unmet-goal" }], warnings: [{ message: /no "item"/ }] });
});

test.each([
  ["brackets", "[".repeat(50_000)],
  ["a sum", `return ${"1 + ".repeat(50_000)}1;`],
  ["a chain", `return input${".a".repeat(50_000)};`],
  ["calls", `return String${"()".repeat(50_000)};`],
  ["branches", `${"if (1) 1; else ".repeat(1000)}1;`],
  ["groups", `return /${"(".repeat(1000)}${")".repeat(1000)}/;`],
  ["length", `return "${"a".repeat(1_000_000)}";`],
])("too much is a problem, and no crash: %s", async (_, text) => {
  expect((await problemsOf(text))[0].code).toBe("syntax");
});

test("a damaged program has problems, or runs to a result or a fault", async () => {
  const junk = fc.constantFrom(
    ..."( ) [ ] { } ... ?. . , ; = => await new delete async in of get send Math let var ` / \n".split(" "),
    "",
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.option(junk)), { minLength: 1, maxLength: 2 });
  let ran = 0;
  const property = fc.asyncProperty(branching.step, edits, async (step, changes) => {
    const tokens = step.split(/(\w+|\s+)/).filter(Boolean);
    for (const [at, from, text] of changes) tokens[at % tokens.length] = text ?? tokens[from % tokens.length];
    const { program, problems } = await readProgram(`${OPENING}\n${tokens.join("")}`, open);
    if (!program) return void expect(problems.length).toBeGreaterThan(0);
    const value = { count: 1, text: "a", key: "a", flag: true, items: [1], fields: {} };
    const limits = { steps: 50_000, memory: 1_000_000, calls: 20 };
    const performance = await perform(program.code, { call: async () => ({ value }), limits } as never);
    expect("value" in performance || performance.fault.line > 0).toBe(true);
    ran++;
  });
  await fc.assert(property, runs(1000));
  expect(ran).toBeGreaterThan(50);
});

test("more wrong or computed items than the host's stack holds are one problem", async () => {
  const issues = Array.from({ length: 150_000 }, (_, n) => ({ path: ["all", n], message: "is wrong" }));
  const input = { "~standard": { version: 1, vendor: "test", validate: () => ({ issues }) } };
  const tools = await Toolbox.of([{ name: "put", input, run() {} }]);
  const { problems } = await checkProgram(`await put({ all: [${"input,".repeat(20_000)} 1] });`, tools);
  expect(problems).toMatchObject([
    { code: "bad-arguments", message: expect.stringContaining("put: all.20000: is wrong") },
  ]);
});

test("more unmet preconditions than the host's stack holds are reported", async () => {
  const facts = Array.from({ length: 100 }, (_, n) => `ready${n}()`);
  const tools = await Toolbox.of([
    { name: "go", requires: facts, run() {} },
    { name: "prepare", ensures: facts, run() {} },
  ]);
  expect((await checkProgram("go();".repeat(1500), tools)).problems).toHaveLength(100);
});
