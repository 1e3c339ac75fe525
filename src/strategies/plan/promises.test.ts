// The checker's and the runner's promises, held against generated plans.
import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { agent } from "../../agent.js";
import { memory } from "../../core/memory-journal.js";
import { Toolbox } from "../../core/toolbox.js";
import { checkPlan } from "../../languages/plan/check.js";
import { add, count, planOf, step } from "../../languages/plan/plans.fixture.js";
import { failingFor, kitchenAgent } from "./agent.fixture.js";
import { plan } from "./index.js";

const CONTRACTS = {
  look: { effect: "read", ensures: ["seen(item)"] },
  price: { effect: "read", requires: ["seen(item)"] },
  stock: { ensures: ["seen(item)"] },
  forget: { effect: "read", ensures: ["not seen(item)"] },
  eat: { requires: ["seen(item)"], ensures: ["not seen(item)"] },
  lock: { requires: ["not locked()"], ensures: ["locked()"] },
  unlock: { ensures: ["not locked()"] },
};
const input = { type: "object", properties: { item: { type: "string" } }, required: ["item"] };

const seldom = (value) => fc.oneof({ weight: 4, arbitrary: fc.constant(undefined) }, value);
const callOf = fc.record({
  tool: fc.constantFrom("look", "look", "stock", ...Object.keys(CONTRACTS)),
  item: fc.constantFrom('"a"', '"a"', '"b"', "input.item", "element", "element"),
});
const keysOf = {
  when: seldom(fc.constantFrom("input.p", "!input.p", "input.q", "input.p && input.q", 'element === "a"')),
  for: seldom(fc.constantFrom("input.list", '["a", "b"]')),
  optional: seldom(fc.constant(true)),
  after: seldom(fc.nat(3)),
};
const leaf = fc.record({ ...keysOf, call: callOf, else: seldom(callOf), expect: seldom(fc.constant("result")) });
const group = (inner) => fc.record({ ...keysOf, steps: fc.array(inner, { minLength: 1, maxLength: 3 }) });
const shape = fc.array(fc.oneof({ weight: 3, arbitrary: leaf }, group(fc.oneof(leaf, leaf, group(leaf)))), {
  minLength: 2,
  maxLength: 5,
});

function written(shapes, path = "s", element = '"a"'): string[] {
  return shapes.map(({ steps = [], ...keys }, n) => {
    const id = `${path}_${n}`;
    const here = keys.for ? `${id}_each` : element;
    const text = ({ tool, item }) => `${tool}({ item: ${item.replace("element", here)} })`;
    const all = {
      ...keys,
      id,
      when: keys.when?.replace("element", here),
      for: keys.for && `${here} of ${keys.for}`,
      after: keys.after === undefined ? undefined : keys.after < n ? `${path}_${keys.after}` : "none",
      call: keys.call && text(keys.call),
      else: keys.else && text(keys.else),
    };
    return step(id, Object.fromEntries(Object.entries(all).filter(([, value]) => value)), ...written(steps, id, here));
  });
}

const item = fc.constantFrom("a", "b");
const world = fc.record({
  input: fc.record({ p: fc.boolean(), q: fc.boolean(), item, list: fc.array(item, { maxLength: 3 }) }),
  /** For each call in turn: how long it takes, and whether it throws (0) or gives a result that is not expected (1). */
  calls: fc.array(fc.record({ turns: fc.nat(3), fate: fc.integer({ min: 0, max: 7 }) }), {
    minLength: 12,
    maxLength: 12,
  }),
});

test("a plan that passes with every step judged is never refused by the gate, on any branch and in any order", async () => {
  const toolsWith = (run) => Object.entries(CONTRACTS).map(([name, contract]) => ({ name, input, ...contract, run }));
  const toolbox = await Toolbox.of(toolsWith(() => null));
  let passed = 0;
  await fc.assert(
    fc.asyncProperty(shape, fc.nat(), async (shapes, seed) => {
      const text = planOf(...written(shapes));
      const { problems, warnings } = await checkPlan(text, toolbox);
      expect(problems.filter(({ code }) => code !== "unmet-precondition" && code !== "conflict")).toEqual([]);
      if (problems.length + warnings.length > 0 || !/price|eat|`lock/.test(text)) return;
      passed++;
      for (const { input, calls } of fc.sample(world, { seed, numRuns: 6 })) {
        let made = 0;
        const run = async () => {
          const { turns, fate } = calls[made++ % calls.length];
          for (let turn = 0; turn < turns; turn++) await nextTurn();
          if (fate === 0) throw new Error("it broke");
          return fate > 1;
        };
        const outcome = await agent({ tools: toolsWith(run), strategy: plan({ text }) }).run("Go", { input });
        expect(
          outcome.calls.filter(({ status }) => status === "refused"),
          `${text}\n${JSON.stringify(input)}`,
        ).toEqual([]);
        expect(outcome.reason, `${text}\n${outcome.summary}`).not.toBe("invalid");
      }
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 1200) },
  );
  expect(passed).toBeGreaterThan(100);
});

test("cut off after any entry of its journal, a plan resumes and rolls back with no write repeated", async () => {
  const undoable = (item: string, keys = {}) => add(item, { undo: `shopping.remove({ item: ${item} })`, ...keys });
  const text = planOf(
    undoable("x", { id: "first", for: 'x of ["a", "b"]' }),
    step("Try", { id: "tried", optional: true }, undoable('"c"'), add('"full"'), add('"never"')),
    count('"slow"', { id: "slow", after: "tried" }),
    undoable('"beside"', { after: "tried" }),
    undoable('"full"', { after: "tried" }),
    undoable('"late"', { after: "slow" }),
  );
  const slowly = async () => {
    for (let turn = 0; turn < 5; turn++) await nextTurn();
  };
  const changes = { "shopping.add": failingFor("full"), "fridge.count": { run: slowly } };
  const { events } = await (async () => {
    const whole = kitchenAgent({ strategy: plan({ text }) }, changes);
    return whole.show((await whole.run("Go", { id: "r" })).id);
  })();
  expect(events.filter(({ undoes }) => undoes).map(({ args }) => args.item)).toEqual(["beside", "c", "b", "a"]);

  for (let length = 1; length < events.length; length++) {
    const kept = events.slice(0, length);
    const journal = memory();
    const owner = await journal.own("r");
    await owner.append(structuredClone(kept), { flush: false });
    await owner.release();
    const resumed = kitchenAgent({ strategy: plan({ text }), journal }, changes);
    let outcome = await resumed.resume("r");
    while (outcome.reason === "uncertain") {
      const [{ id, args }] = outcome.pending;
      outcome = await resumed.settle("r", id, args.item === "full" ? "not-happened" : "happened");
    }
    const before = kept.filter(({ type }) => type === "intent").map(({ tool, args }) => `${tool} ${args.item}`);
    const writes = [...before, ...resumed.ran].filter((call) => call.startsWith("shopping") && !call.endsWith("full"));
    const items = (tool: string) => writes.flatMap((call) => (call.startsWith(tool) ? call.split(" ")[1] : []));
    expect(outcome.reason, `after ${length} entries`).toBe("failed");
    expect(new Set(writes).size, `after ${length} entries`).toBe(writes.length);
    expect(items("shopping.remove"), `after ${length} entries`).toEqual(items("shopping.add").reverse());
  }
});
