import { expect, test } from "vitest";
import { readWorkflow } from "./check.js";
import { Walk } from "./walk.js";

const TOOLS = ["t.a", "t.b", "t.c"].map((name) => ({ name }));
const read = async (...lines: string[]) => (await readWorkflow(["graph TD", ...lines].join("\n"), TOOLS)).workflow;
const walkOf = async (...lines: string[]) => new Walk(await read(...lines), { vip: true });

test("a result opens one branch and closes the other", async () => {
  const walk = await walkOf("s --> a[t.a] --> q{Paid?}", "q -->|result.paid| b[t.b] --> z", "q -->|!result.paid| no");
  expect([walk.next, walk.canEnd]).toEqual([["t.a"], false]);
  walk.advance("t.a", { paid: true });
  expect([walk.next, walk.canEnd, walk.closed]).toEqual([["t.b"], false, ["!result.paid"]]);
  walk.advance("t.b", null);
  expect([walk.next, walk.canEnd]).toEqual([[], true]);
});

test("a loop goes round until its condition fails, from the first node", async () => {
  const walk = await walkOf("a[t.a] -->|result.more| a", "a -->|otherwise| z");
  walk.advance("t.a", { more: true });
  expect([walk.next, walk.canEnd]).toEqual([["t.a"], false]);
  walk.advance("t.a", { more: false });
  expect([walk.next, walk.canEnd]).toEqual([[], true]);
});

test("a condition that fails to evaluate opens nothing", async () => {
  const walk = await walkOf("a[t.a] -->|result.order.paid| z", "a -->|else| b[t.b]");
  walk.advance("t.a", {});
  expect([walk.next, walk.canEnd]).toEqual([[], false]);
});

test("a tool on two nodes keeps both ways open until a later call decides", async () => {
  const walk = await walkOf("s --> a1[t.a] --> b[t.b]", "s --> a2[t.a] --> c[t.c]");
  walk.advance("t.a", null);
  expect(walk.next).toEqual(["t.b", "t.c"]);
  walk.advance("t.c", null);
  expect(walk.next).toEqual([]);
});

test("a condition can read the run's input", async () => {
  expect((await walkOf("s -->|input.vip| a[t.a]", "s -->|else| b[t.b]")).next).toEqual(["t.a"]);
});

test("a note that stands apart is no way to end", async () => {
  expect((await walkOf("note[Ask Finance first]", "s --> a[t.a]")).canEnd).toBe(false);
});
