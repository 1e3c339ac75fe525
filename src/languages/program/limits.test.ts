import { expect, test } from "vitest";
import { RUNAWAYS } from "../../../bench/interpreter/runaways.mjs";
import { PROGRAM_LIMITS } from "./machine/meter.js";
import { interpret } from "./programs.fixture.js";

const limits = { steps: 300_000, memory: 3_000_000, calls: 50 };

test.each(RUNAWAYS)("ends with a limit: %s", async (text) => {
  expect((await interpret(text, undefined, { limits })).fault?.kind).toBe("limit");
});

test("a program can catch no limit, and no finally block runs after one", async () => {
  const text = "try {\n  while (true) {}\n} catch { await send({}); } finally { await send({}); }";
  expect(await interpret(text, undefined, { limits })).toMatchObject({ fault: { kind: "limit", line: 2 }, calls: [] });
});

test("a loop that issues calls without end starts none of them", async () => {
  expect((await interpret("while (true) send({});")).calls).toEqual([]);
});

test.each([
  [
    "a long text built piece by piece",
    'let s = ""; for (let n = 0; n < 50000; n++) s += "a line of text\\n"; return s.length;',
  ],
  [
    "a walk over a long text",
    'const s = "ab".repeat(50000); let n = 0; for (let i = 0; i < s.length; i++) n += s[i] === "a"; return n;',
  ],
  ["a regular expression over a long text", 'return "word and ".repeat(20000).match(/\\b\\w+\\b/g).length;'],
  ["a queue", "const q = Array(10000).fill(1); let n = 0; while (q.length) n += q.splice(0, 1)[0]; return n;"],
  ["a spread of many numbers", "return Math.max(...Array.from({ length: 200000 }, (_, n) => n));"],
  ["deep recursion", "const f = (n) => (n ? [n].map((k) => f(k - 1))[0] + 1 : 0); return f(250);"],
])("the limits leave room for %s", async (_, text) => {
  expect((await interpret(text, undefined, { limits: PROGRAM_LIMITS })).value).toBeGreaterThan(0);
});
