import { expect, test } from "vitest";
import { z } from "zod";
import { agent } from "../../agent.js";
import { BLOCKS, made, read, SWAP } from "../../languages/pddl/problems.fixture.js";
import { call, scripted } from "../../testing.js";
import { formal } from "./index.js";
import { simulate } from "./simulate.js";

const item = z.object({ item: z.string() });
const ok = () => "ok";
const fail = () => {
  throw new Error("out of order");
};
const count = { name: "fridge.count", effect: "read", input: item, ensures: ["counted(item)"], run: () => 1 };
const add = { name: "list.add", input: item, requires: ["counted(item)"], ensures: ["listed(item)"], run: ok };
const planner = (tools, options = {}) => agent({ tools, strategy: formal(), ...options });
const listMilk = (tools, options = {}) => planner(tools).run("List milk", { require: ["listed(milk)"], ...options });
const story = ({ calls }) => calls.map(({ tool, args, status }) => [tool, ...Object.values(args), status].join(" "));

test("contracts lead from nothing to the required facts and tools, with no model", async () => {
  const ring = { name: "bell.ring", run: ok };
  const outcome = await listMilk([add, ring, count], { require: ["listed(milk)", "bell.ring"] });
  expect(outcome.status).toBe("done");
  expect(story(outcome).sort()).toEqual(["bell.ring ok", "fridge.count milk ok", "list.add milk ok"]);
});

test("an unreachable goal is unsolvable before anything is done", async () => {
  const outcome = await listMilk([count, add], { require: ["listed(milk)", "paid(milk)"] });
  expect(outcome).toMatchObject({
    reason: "unsolvable",
    calls: [],
    summary: expect.stringContaining('No contract ensures paid("milk")'),
  });
});

test("objects come from enums and input, and only fit where the schema takes them", async () => {
  const input = z.object({ shop: z.enum(["north", "south"]), day: z.number().min(10) });
  const book = { name: "book", input, requires: ["open(shop, day)"], ensures: ["booked()"], run: ok };
  const probes = { "open(shop, day)": ({ shop }) => shop === "south" };
  const outcome = await planner([book], { probes }).run("Book", {
    require: ["booked()"],
    input: { days: [3, "x", 12] },
  });
  expect(story(outcome)).toEqual(["book south 12 ok"]);
});

test("values that PDDL would confuse stay apart, and stay text in the plan", async () => {
  const items = ["Milk", "milk", "1", 1, "and", "牛奶", "a) (b ; `c`\n- [ ] d", { deep: [null] }];
  const any = { input: z.object({ item: z.any() }) };
  const require = items.slice(0, -1).map((one) => `listed(${JSON.stringify(one)})`);
  const { status, calls } = await listMilk(
    [
      { ...count, ...any },
      { ...add, ...any },
    ],
    { require, input: { items } },
  );
  expect(status).toBe("done");
  expect(new Set(calls.map(({ args }) => args.item))).toEqual(new Set(items.slice(0, -1)));
});

test("an argument that no fact names comes from the input, and is never made up", async () => {
  const noted = { ...add, input: item.extend({ note: z.string() }) };
  expect(await listMilk([count, noted])).toMatchObject({
    reason: "unsolvable",
    summary: expect.stringContaining('no fact names its "note"'),
  });
  expect(story(await listMilk([count, noted], { input: { note: "soon" } }))).toContain("list.add milk soon ok");
});

test("a fact about a result hands that result to a later call", async () => {
  const login = { name: "login", ensures: ["session(result.token)"], run: () => ({ token: "t-9" }) };
  const guarded = { ...add, input: item.extend({ token: z.string() }), requires: ["session(token)"] };
  expect(story(await listMilk([login, guarded]))).toEqual(["login ok", "list.add t-9 milk ok"]);
});

test("after a call fails another way is taken, and nothing is undone until none is left", async () => {
  const unlock = { name: "unlock", ensures: ["open()"], undo: "lock({})", run: ok };
  const quick = { ...add, name: "quick", requires: ["open()"], run: fail };
  const slow = { ...add, requires: ["open()", "counted(item)"] };
  const lock = { name: "lock", run: ok };
  const outcome = await listMilk([unlock, lock, quick, count, slow]);
  expect([outcome.status, ...story(outcome)]).toEqual([
    "done",
    "unlock ok",
    "quick milk error",
    "fridge.count milk ok",
    "list.add milk ok",
  ]);
  const stuck = await listMilk([unlock, lock, quick]);
  expect([stuck.reason, ...story(stuck)]).toEqual([
    "failed",
    "unlock ok",
    ...Array(3).fill("quick milk error"),
    "lock ok",
  ]);
});

test("with no other way, a call that failed is tried again", async () => {
  let tries = 0;
  const outcome = await listMilk([count, { ...add, run: () => (tries++ === 0 ? fail() : "ok") }]);
  expect(outcome.status).toBe("done");
  expect(story(outcome)).toEqual(["fridge.count milk ok", "list.add milk error", "list.add milk ok"]);
});

test("a contract that does not keep its word fails the run after a few plans", async () => {
  const outcome = await planner([count, add], {
    probes: { "listed(item)": () => false },
    strategy: formal({ replans: 1 }),
  }).run("List milk", { require: ["listed(milk)"] });
  expect([outcome.reason, ...story(outcome)]).toEqual([
    "failed",
    "fridge.count milk ok",
    "list.add milk ok",
    "list.add milk ok",
  ]);
});

test("a probe that fails proves nothing, so the goal is not called unsolvable", async () => {
  const outcome = await planner([add], { probes: { "counted(item)": fail } }).run("List milk", {
    require: ["listed(milk)"],
  });
  expect(outcome).toMatchObject({ reason: "failed", summary: expect.stringContaining("out of order") });
});

test("the planner neither goes round a denial nor uses a hidden tool", async () => {
  const slow = { ...add, name: "slow", requires: ["counted(item)"] };
  const one = planner([count, slow, { ...add, requires: [], approval: true }]);
  const { id } = await one.run("List milk", { require: ["listed(milk)"] });
  const denied = await one.deny(id);
  expect([denied.reason, ...story(denied)]).toEqual(["failed", "list.add milk refused"]);
  expect((await listMilk([count, { ...add, hidden: true }])).reason).toBe("unsolvable");
});

test("with no goal fact a model translates the goal, and a person reviews the facts with the plan", async () => {
  const model = scripted(['["bought(milk)"]', '```json\n["listed(\\"milk\\")"]\n```']);
  const one = planner([count, add], { model });
  const paused = await one.run("We need milk", { askBeforeWrites: true });
  expect(paused).toMatchObject({ reason: "review", calls: [] });
  expect(paused.pending[0].text).toContain('A model read the goal as these facts: `listed("milk")`');
  expect(model.requests[1].text).toContain("No contract ensures bought(milk)");
  expect(await one.approve(paused.id)).toMatchObject({ status: "done", usage: { modelCalls: 2 } });
});

test("a goal that the model cannot put into facts does nothing", async () => {
  const outcome = await planner([count, add], { model: scripted(["Sure, done!"]) }).run("Sing");
  expect(outcome).toMatchObject({ reason: "invalid", calls: [], usage: { modelCalls: 3 } });
});

test("a simulated domain can be worked by the planner, also when the world drifts during review", async () => {
  const { tools, probes, goal, require, facts } = simulate(read(BLOCKS, SWAP));
  const one = planner(tools, { probes });
  const { id } = await one.run(goal, { require, askBeforeWrites: true });
  for (const fact of ["(clear blue)", "(on-table red)"]) facts.delete(fact);
  facts.add("(on red blue)");
  expect((await one.approve(id)).reason).toBe("review");
  expect((await one.approve(id)).status).toBe("done");
  expect(facts).toContain("(on orange blue)");
});

test("a simulated world enforces what contracts cannot say, for any strategy", async () => {
  const { tools, probes, goal, require } = simulate(
    made(
      `(:predicates (shut ?x) (away)) (:action shut :parameters (?result) :effect (shut ?result))
       (:action leave :precondition (forall (?x) (shut ?x)) :effect (away))`,
      "(:objects door) (:goal (or (away)))",
    ),
  );
  const model = scripted([call("leave"), call("shut", { _result: "door" }), call("leave"), "Left."]);
  const outcome = await agent({ model, tools, probes }).run(goal, { require });
  expect([outcome.status, ...story(outcome)]).toEqual(["done", "leave error", "shut door ok", "leave ok"]);
  expect(model.requests[1].text).toContain("(shut door) is false");
});
