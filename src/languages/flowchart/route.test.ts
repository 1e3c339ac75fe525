import fc from "fast-check";
import { expect, test } from "vitest";
import { readWorkflow } from "./check.js";
import { type Move, type Route, traceRoute } from "./route.js";

const TOOLS = ["t.a", "t.b", "t.c"].map((name) => ({ name }));
const read = async (...lines: string[]) => (await readWorkflow(["graph TD", ...lines].join("\n"), TOOLS)).workflow;
const ok = (tool: string, result: Move["result"] = null): Move => ({ tool, result });
const names = (parts: Iterable<Route["certain"][number]>) => [...parts].flatMap((one) => ("id" in one ? one.id : []));
const trace = async (lines: string[], moves: Move[], hasEnded = true) =>
  traceRoute(await read(...lines), {}, moves, hasEnded);

const TWINS = ["s -->|yes| a1[t.a] --> b[t.b]", "s -->|no| a2[t.a] --> c[t.c]"];

test("two branches that fit the same calls are both possible, and neither is certain", async () => {
  const route = await trace(["s -->|yes| a1[t.a] --> approved", "s -->|no| a2[t.a] --> refused"], [ok("t.a")]);
  expect(names(route.certain)).toEqual(["s"]);
  expect(names(route.possible).sort()).toEqual(["a1", "a2", "approved", "refused", "s"]);
});

test("a later call tells which of two nodes an earlier one was made at", async () => {
  const route = await trace(TWINS, [ok("t.a"), ok("t.c")]);
  expect(route.places.map(names)).toEqual([["a2"], ["c"]]);
});

test("the way leads up to a call that failed, and no further", async () => {
  const route = await trace(["s --> a[t.a] --> q --> b[t.b] --> z"], [ok("t.a"), { tool: "t.b" }], false);
  expect(names(route.possible).sort()).toEqual(["a", "b", "q", "s"]);
});

test("a failed call is placed only where the later calls allow", async () => {
  const chart = [...TWINS, "a2 --> b2[t.b]"];
  const route = await trace(chart, [ok("t.a"), { tool: "t.b" }, ok("t.c")]);
  expect(route.places.map(names)).toEqual([["a2"], ["b2"], ["c"]]);
});

test("of two edges between the same nodes, only the open one is passed", async () => {
  const chart = ["a[t.a] -->|result.n > 1| z", "a -->|result.n <= 1| z"];
  const { possible } = await trace(chart, [ok("t.a", { n: 1 })]);
  expect([...possible].flatMap((part) => ("label" in part ? part.label : []))).toEqual(["result.n <= 1"]);
});

test("a loop is passed once for each call", async () => {
  const moves = [ok("t.a", { more: true }), ok("t.a", { more: false })];
  const route = await trace(["a[t.a] -->|result.more| a", "a -->|otherwise| z"], moves);
  expect(names(route.certain)).toEqual(["a", "a", "z"]);
});

test("whatever way a run really took, it passed all that is certain, and only what is possible", async () => {
  const node = fc.nat(7);
  const charts = fc.array(fc.tuple(node, node), { minLength: 1, maxLength: 14 });
  const drawn = (n: number) => `n${n}[${n < 5 ? TOOLS[n % 3]?.name : "Read this"}]`;
  const holds = async (pairs: [number, number][], choices: number[]) => {
    const workflow = await read(...pairs.map(([from, to]) => `${drawn(from)} --> ${drawn(to)}`));
    let at = workflow.nodes.get(workflow.starts[choices[0] % workflow.starts.length]);
    fc.pre(at !== undefined);
    const taken = [at];
    for (const choice of choices) {
      const exit = at.exits[choice % at.exits.length];
      if (!exit) break;
      at = workflow.nodes.get(exit.to);
      taken.push(exit, at);
    }
    const hasEnded = at.exits.length === 0;
    const known = hasEnded ? taken : taken.slice(0, taken.findLastIndex(({ tool }) => tool) + 1);
    const moves = known.flatMap(({ tool }) => (tool ? [ok(tool)] : []));
    const { certain, possible } = traceRoute(workflow, {}, moves, hasEnded);
    expect(certain.filter((part) => !known.includes(part))).toEqual([]);
    expect(known.filter((part) => !possible.has(part))).toEqual([]);
  };
  const choices = fc.array(fc.nat(20), { minLength: 1, maxLength: 10 });
  await fc.assert(fc.asyncProperty(charts, choices, holds), { seed: 1, numRuns: 200 });
});
