import { describe, expect, test } from "vitest";
import { agent } from "../../agent.js";
import { eggs, ended, kitchen, milk } from "../../runtime/kitchen.fixture.js";
import { call, scripted } from "../../testing.js";
import { inOrder } from "../grounded/grounded.fixture.js";
import { verify } from "../verify/index.js";
import { auto } from "./index.js";

const CONTRACTS = {
  count: { ensures: ["counted(item)"] },
  add: { requires: ["counted(item)"], ensures: ["listed(item)"] },
};
const picks = (strategy) => JSON.stringify({ strategy });
const listing = (...items) =>
  `# List\n${items.map((item) => `- [ ] List it\n  - call: \`shopping.add({ item: "${item}" })\``).join("\n")}`;
const PROGRAM = '```js\nawait shopping.add({ item: "milk" });\nreturn "listed";\n```';
const HANDED_OVER = PROGRAM.replace("js", "js run");

async function working(script, changes = {}, given = {}) {
  const made = kitchen(script, { strategy: auto(), ...changes });
  const choices = [];
  const onEvent = (event) => event.type === "choice" && choices.push(event);
  const outcome = await made.run("List milk", { onEvent, ...given });
  return { ...made, outcome, choices, chosen: choices.map(({ strategy }) => strategy) };
}

describe("choosing", () => {
  test("goal facts that contracts reach go to the planner, with no model call", async () => {
    const { outcome, choices, ran, model } = await working([], CONTRACTS, { require: ["listed(milk)"] });
    expect(choices).toMatchObject([{ strategy: "formal", why: expect.stringContaining("contract") }]);
    expect([ended(outcome), ran, model.requests]).toEqual(["done", ["fridge.count milk", "shopping.add milk"], []]);
  });

  test("a write with trusted arguments gets a program", async () => {
    const { outcome, choices, ran } = await working([PROGRAM], { add: { trusted: ["item"] } });
    expect(choices).toMatchObject([{ strategy: "program", why: expect.stringContaining("shopping.add") }]);
    expect([ended(outcome), ran]).toEqual(["done", ["shopping.add milk"]]);
  });

  test("a goal with no tools is answered in one call", async () => {
    const outcome = await agent({ model: scripted(["Paris"]), strategy: auto() }).run("The capital of France?");
    expect(outcome).toMatchObject({ answer: "Paris", usage: { modelCalls: 1 } });
  });

  test("few calls with preconditions are grounded, if the model can score them", async () => {
    const steps = inOrder({ "fridge count milk": 0.9 }, { "shopping add milk": 0.9 }, { done: 0.9 });
    const model = { ...scripted([]), ...steps };
    const { outcome, chosen, ran } = await working([], { ...CONTRACTS, model }, { input: milk });
    expect([ended(outcome), chosen, ran]).toEqual(["done", ["grounded"], ["fridge.count milk", "shopping.add milk"]]);
  });

  test.each([
    ["react", picks("react"), [call("shopping.add", milk), "Listed"]],
    ["plan", "I would use Plan.", [listing("milk"), "Listed"]],
    ["hybrid", picks("hybrid"), ["# List\n- [ ] List the milk", call("shopping.add", milk), "Listed"]],
    ["program", picks("program"), [PROGRAM]],
    ["react", "constructor", [call("shopping.add", milk), "Listed"]],
  ])("a model that is named decides in one call: %s from %j", async (strategy, choice, script) => {
    const { outcome, chosen, ran, model } = await working(script, { strategy: auto({ model: scripted([choice]) }) });
    expect([ended(outcome), chosen, ran]).toEqual(["done", [strategy], ["shopping.add milk"]]);
    expect(model.requests).toHaveLength(script.length);
  });

  test("otherwise the choice costs no call: the model calls tools", async () => {
    const { outcome, chosen } = await working([call("shopping.add", milk), "Listed"]);
    expect(chosen).toEqual(["react"]);
    expect(outcome).toMatchObject({ status: "done", usage: { modelCalls: 2 } });
  });

  test("or its first reply is the program", async () => {
    const { outcome, chosen } = await working([HANDED_OVER]);
    expect(chosen).toEqual(["react", "program"]);
    expect(outcome).toMatchObject({ status: "done", answer: "listed", usage: { modelCalls: 1 } });
  });

  test("a program may follow a look at the results", async () => {
    const { outcome } = await working([call("fridge.count", eggs), HANDED_OVER]);
    expect(outcome).toMatchObject({ status: "done", answer: "listed", usage: { modelCalls: 2 } });
  });

  test("after such a program, a follow-up is answered as before it", async () => {
    const { outcome, reply } = await working([call("fridge.count", eggs), HANDED_OVER, "Only the milk."]);
    expect((await reply(outcome.id, "What did you list?")).answer).toBe("Only the milk.");
  });

  test("where any argument is trusted, a program that follows a result does not run, and is written anew", async () => {
    const script = [call("fridge.count", milk), HANDED_OVER.replace("milk", "poison"), PROGRAM];
    const { ran, model } = await working(script, { count: { trusted: ["item"] } });
    expect(ran).toEqual(["fridge.count milk", "shopping.add milk"]);
    expect(model.requests[2].text).not.toContain("poison");
  });

  test("code in an answer is only an answer", async () => {
    expect((await working([PROGRAM])).ran).toEqual([]);
  });

  test("the model is pointed to a routine", async () => {
    const model = scripted(["Done"]);
    const tools = [{ name: "restock", run() {}, [Symbol.for("surefoot.nested")]: { isRoutine: true } }];
    await agent({ model, tools, strategy: auto() }).run("Restock");
    expect(model.requests[0].text).toContain("call it first: restock");
  });
});

describe("escalating", () => {
  test("a stuck loop hands over to a plan, which keeps its writes", async () => {
    const circling = ({ tools, text }) =>
      text.includes("An earlier try")
        ? tools.length > 0
          ? listing("milk", "eggs")
          : "Listed"
        : call("fridge.count", eggs);
    const { outcome, choices, ran, model } = await working([call("shopping.add", milk), circling]);
    expect(choices).toMatchObject([{ strategy: "react" }, { strategy: "plan", why: expect.stringContaining("stuck") }]);
    expect(ended(outcome)).toBe("done");
    expect(ran.filter((line) => line.startsWith("shopping"))).toEqual(["shopping.add milk", "shopping.add eggs"]);
    expect(model.requests.find(({ text }) => text.includes("An earlier try")).text).toContain("Writes so far");
  });

  test("when the planner finds no way, a model plans", async () => {
    const add = { requires: ["open()"], ensures: ["listed(item)"] };
    const { chosen } = await working([call("concede", { answer: "Shut" })], { add }, { require: ["listed(milk)"] });
    expect(chosen).toEqual(["formal", "plan"]);
  });

  test("the model is shown the fault of a program that followed a result, and repeats none of its writes", async () => {
    const failing = HANDED_OVER.replace('return "listed"', 'throw new Error("no eggs")');
    const script = [call("fridge.count", eggs), failing, call("shopping.add", milk), "Listed"];
    const { chosen, ran, model } = await working(script, { add: { idempotent: false } });
    expect(chosen).toEqual(["react", "program", "react"]);
    expect(model.requests[2].text).toContain("no eggs");
    expect(ran).toEqual(["fridge.count eggs", "shopping.add milk"]);
  });

  test("nothing takes over from such a program after a person has said no", async () => {
    const { outcome, deny, model } = await working([call("fridge.count", eggs), HANDED_OVER], {
      add: { approval: true },
    });
    expect(ended(await deny(outcome.id))).toBe("incomplete/failed");
    expect(model.requests).toHaveLength(2);
  });

  test("nothing takes over from a sealed program", async () => {
    const { outcome, chosen } = await working(["```js run\nnonsense(\n```"]);
    expect([ended(outcome), chosen]).toEqual(["incomplete/invalid", ["react", "program"]]);
  });

  test("work that is sent back stays a program", async () => {
    const script = [HANDED_OVER, "fail: wrong", PROGRAM, "pass"];
    expect((await working(script, { strategy: verify(auto()) })).chosen).toEqual(["react", "program", "program"]);
  });

  test("nothing takes over after a person has said no", async () => {
    const script = [call("shopping.add", milk), call("fridge.count", eggs)];
    const { outcome, deny, model } = await working(script, { add: { approval: true } });
    expect(ended(await deny(outcome.id))).toBe("incomplete/stuck");
    expect(model.requests.some(({ text }) => text.includes("An earlier try"))).toBe(false);
  });
});
