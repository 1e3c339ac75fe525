import { describe, expect, test } from "vitest";
import { agent } from "../../agent.js";
import { GRAMMAR_PROVIDER } from "../../core/model.js";
import { compileSchema } from "../../core/schema.js";
import { add, COUNT_FIRST, count, kitchen, planOf, remove, step } from "../../languages/plan/plans.fixture.js";
import { call, scripted } from "../../testing.js";
import { RunHistory } from "../../views/history.js";
import { planOfRun } from "../../views/saved-plan.js";
import { hybrid } from "../hybrid/index.js";
import { failingFor, kitchenAgent } from "./agent.fixture.js";
import { planSchema } from "./form.js";
import { plan, planOnly } from "./index.js";
import { planIn } from "./reply.js";

const [MILK, EGGS, JAM] = ['"milk"', '"eggs"', '"jam"'];
const RESTOCK = planOf(count(MILK, { id: "milk" }), add(MILK, { when: "milk < 2" }));
const FULL = { "shopping.add": failingFor("jam") };
const giveUp = call("concede", { answer: "There is no way." });

async function run(script, { strategy = plan(), changes = {}, ...given } = {}) {
  const model = scripted(script);
  const cook = kitchenAgent({ model, strategy }, changes);
  return { ...(await cook.run("Restock the fridge", given)), ran: cook.ran, pages: model.requests, cook };
}

describe("a model's plan", () => {
  test("costs one call, and its answer another that sees the results", async () => {
    const { answer, ran, pages } = await run([RESTOCK, "Milk is listed."]);
    expect([answer, ran, pages.length]).toEqual(["Milk is listed.", ["fridge.count milk", "shopping.add milk"], 2]);
    expect(pages[1].text).toContain("→ listed milk");
  });

  test.each([
    ["in a code block", `Sure:\n\n\`\`\`markdown\n${RESTOCK}\`\`\`\nAnything else?`],
    ["in a bare code block after another", `\`\`\`js\nf()\n\`\`\`\n\`\`\`\n${RESTOCK}\`\`\``],
    ["after some words", `Sure, here it is.\n\n${RESTOCK}`],
    ["in a code block that never closes", `\`\`\`md\n${RESTOCK}`],
  ])("is found %s", (_, reply) => {
    expect(planIn(reply)).toBe(RESTOCK);
  });

  test("keeps a code block of its own", () => {
    const text = `${RESTOCK}\n\`\`\`yaml\n- an example\n\`\`\`\n`;
    expect([planIn(text), planIn(`\`\`\`markdown\n${text}\`\`\``)]).toEqual([text, text]);
  });

  test("goes back with its problems, a few times at most", async () => {
    const { reason, ran, pages } = await run([planOf(add(MILK))], { changes: COUNT_FIRST });
    expect([reason, ran, pages.length]).toEqual(["invalid", [], 4]);
    expect(pages[1].text).toContain('needs counted("milk")');
  });

  test("cannot call a hidden tool", async () => {
    const { reason, pages } = await run([planOf(remove(MILK))], { changes: { "shopping.remove": { hidden: true } } });
    expect([reason, pages[0].text.includes("shopping.remove")]).toEqual(["invalid", false]);
  });

  test("may rest on what it read while planning, when no write runs", async () => {
    const script = [
      call("shopping.add", { item: "jam" }),
      call("fridge.count", { item: "milk" }),
      planOf(add(MILK)),
      "Done.",
    ];
    const { status, ran } = await run(script, { changes: COUNT_FIRST });
    expect([status, ran]).toEqual(["done", ["fridge.count milk", "shopping.add milk"]]);
  });

  test("solves a goal with no tools step by step", async () => {
    const model = scripted([planOf(step("Add 2 and 3"), step("Double it")), "5", "10"]);
    expect((await agent({ model, strategy: plan() }).run("Twice the sum of 2 and 3?")).answer).toBe("10");
    expect(model.requests[2].text).toContain("Add 2 and 3 → 5");
  });

  test("can come from a model of its own", async () => {
    const planner = scripted([RESTOCK]);
    const { pages } = await run(["Listed."], { strategy: plan({ model: planner }) });
    expect([planner.requests.length, pages.length]).toEqual([1, 1]);
  });

  test("is held to a grammar for the embedded model, and written as Markdown", async () => {
    const steps = [
      { title: "Count", tool: "fridge.count", args: { item: "milk" } },
      { title: "List", tool: "shopping.add", args: { item: "milk" }, onlyIf: { resultOf: 1, is: "<", value: 2 } },
    ];
    const schema = await compileSchema(planSchema((await kitchen()).tools));
    expect((await schema.validate({ steps })).issues).toBeUndefined();
    const model = { ...scripted([JSON.stringify({ steps })]), provider: GRAMMAR_PROVIDER };
    const { pending } = await kitchenAgent({ model, strategy: plan({ review: true }) }).run("Restock");
    expect(pending[0].text).toBe(`# Restock

- [ ] Count
  - id: step1
  - call: \`fridge.count({ item: "milk" })\`
- [ ] List
  - when: \`step1 < 2\`
  - call: \`shopping.add({ item: "milk" })\`
`);
  });
});

describe("review", () => {
  const asking = { askBeforeWrites: true };

  test("approves the written calls, and not those of an open step", async () => {
    const { cook, id, reason, ran } = await run(
      [planOf(add(MILK), step("List more")), call("shopping.add", { item: "jam" })],
      asking,
    );
    expect([reason, ran]).toEqual(["review", []]);
    expect([(await cook.approve(id)).pending[0].args, ran]).toEqual([{ item: "jam" }, ["shopping.add milk"]]);
  });

  test("approves a plan's undo too, even after a revision that only reads", async () => {
    const first = planOf(add(MILK, { undo: `shopping.remove({ item: ${MILK} })` }), add(JAM));
    const script = [first, planOf(count(MILK, { expect: "false" })), giveUp];
    const { cook, id, ran } = await run(script, { ...asking, changes: FULL });
    expect([(await cook.approve(id)).reason, ran.at(-1)]).toEqual(["conceded", "shopping.remove milk"]);
  });

  test("names the write that stands in for an open step", async () => {
    const { pending } = await run([planOf(step("Find milk", { else: `shopping.add({ item: ${MILK} })` }))], asking);
    expect(pending).toMatchObject([{ kind: "review", why: "This plan writes with shopping.add." }]);
  });

  test("is not needed for a plan that only reads", async () => {
    expect((await run([planOf(count(MILK)), "One."], asking)).status).toBe("done");
  });

  test("checks an edited plan, and runs it in place of the model's", async () => {
    const { cook, id, ran } = await run([RESTOCK, "Done."], asking);
    const again = await cook.approve(id, undefined, { text: planOf(add("7")) });
    expect(again.pending).toMatchObject([{ kind: "review", why: expect.stringContaining("bad-arguments") }]);
    expect([(await cook.approve(id, undefined, { text: planOf(add(JAM)) })).status, ran]).toEqual([
      "done",
      ["shopping.add jam"],
    ]);
  });

  test("ends the run on a plain no, and sends a reason back to the model", async () => {
    const { cook, id, pages, ran } = await run([RESTOCK, planOf(add(EGGS))], asking);
    expect((await cook.deny(id, undefined, { reason: "eggs, not milk" })).pending[0].text).toContain("eggs");
    expect(pages[1].text).toContain("eggs, not milk");
    expect([(await cook.deny(id)).reason, ran]).toEqual(["failed", []]);
  });
});

describe("revision", () => {
  test("uses earlier results, repeats no write, and leaves a plan that stands alone", async () => {
    const first = planOf(count(EGGS, { id: "eggs" }), add(MILK), add(JAM));
    const second = planOf(add(MILK), add("String(eggs)"));
    const { status, ran, cook, id } = await run([first, second, "Done."], { changes: FULL });
    expect([status, ran.slice(1)]).toEqual(["done", ["shopping.add milk", "shopping.add jam", "shopping.add 4"]]);
    const again = await run([], {
      strategy: plan({ text: planOfRun(new RunHistory(id, (await cook.show(id)).events)) }),
    });
    expect(again.ran).toEqual(["fridge.count eggs", "shopping.add milk", "shopping.add 4"]);
  });

  test.each([
    ["leaves it out", planOf(add(EGGS))],
    ["makes it optional", planOf(add(JAM, { optional: true }))],
  ])("does not settle a failed write if it only %s", async (_, second) => {
    const { reason } = await run([planOf(add(JAM), add(EGGS)), second, "All listed."], { changes: FULL });
    expect(reason).toBe("unverified");
  });

  test.each([
    ["dropped", {}],
    ["made optional", { expect: "result > 2", optional: true }],
    ["put out of reach", { expect: "result > 2", when: "false" }],
  ])("is refused when an expectation is %s", async (_, keys) => {
    const script = [
      planOf(count(MILK, { id: "n", expect: "n > 2" })),
      planOf(count(JAM, keys)),
      planOf(count(EGGS, { expect: "result>2" })),
      "Fine.",
    ];
    const { status, ran, pages } = await run(script);
    expect([status, ran]).toEqual(["done", ["fridge.count milk", "fridge.count eggs"]]);
    expect(pages[2].text).toContain('had "expect: n > 2"');
  });

  test("cannot drop a requirement of the run", async () => {
    const { ran, pages } = await run([planOf(add(JAM)), planOf(count(MILK)), giveUp], {
      changes: FULL,
      require: ["shopping.add"],
    });
    expect([ran, pages[2].text]).toEqual([["shopping.add jam"], expect.stringContaining("unmet-goal")]);
  });

  test("comes before any undo, which then covers every plan", async () => {
    const first = planOf(add(MILK, { undo: `shopping.remove({ item: ${MILK} })` }), add(JAM));
    const { reason, answer, ran } = await run([first, planOf(add(JAM)), giveUp], { changes: FULL });
    expect([reason, answer]).toEqual(["conceded", "There is no way."]);
    expect(ran).toEqual(["shopping.add milk", "shopping.add jam", "shopping.add jam", "shopping.remove milk"]);
  });

  test("of a saved plan happens only with repair", async () => {
    const saved = (repair: boolean) =>
      run([planOf(add(EGGS))], { strategy: plan({ text: planOf(add(JAM)), repair }), changes: FULL });
    expect(await saved(false)).toMatchObject({ reason: "failed", pages: [] });
    const repaired = await saved(true);
    expect([repaired.status, repaired.pages[0].text]).toEqual([
      "done",
      expect.stringMatching(/jam" \(failed\).*no room/s),
    ]);
  });
});

test("a reply to a saved plan's run is a new goal, and repeats none of its writes", async () => {
  const { cook, id, ran } = await run([planOf(count(EGGS)), "Four."], { strategy: plan({ text: planOf(add(MILK)) }) });
  expect([(await cook.reply(id, "And the eggs?")).answer, ran]).toEqual([
    "Four.",
    ["shopping.add milk", "fridge.count eggs"],
  ]);
});

test("plan mode explores, asks, and answers with a plan that holds without this run's facts", async () => {
  const script = [
    call("fridge.count", { item: "milk" }),
    call("ask_person", { question: "Which?" }),
    planOf(add(MILK)),
    RESTOCK,
  ];
  const { cook, id, reason, ran } = await run(script, { strategy: planOnly(), changes: COUNT_FIRST });
  expect(reason).toBe("question");
  expect([(await cook.reply(id, "Milk")).answer, ran]).toEqual([RESTOCK, ["fridge.count milk"]]);
});

describe("hybrid", () => {
  const outline = (...titles: string[]) => planOf(...titles.map((title) => step(title)));

  test("gives each step a page of its own, with what the earlier ones came to", async () => {
    const script = [outline("Look", "Tell me"), call("fridge.all"), "Three foods.", "You have three."];
    const { answer, pages } = await run(script, { strategy: hybrid() });
    expect([answer, pages[3].text.includes("Three foods."), pages[3].text.includes("jam")]).toEqual([
      "You have three.",
      true,
      false,
    ]);
  });

  test("splits a step that fails, and repeats none of its writes", async () => {
    const milk = call("shopping.add", { item: "milk" });
    const script = [outline("Shop"), milk, giveUp, outline("List milk", "Tell me"), milk, "Listed.", "Milk is listed."];
    const { answer, ran, pages } = await run(script, { strategy: hybrid() });
    expect([answer, ran]).toEqual(["Milk is listed.", ["shopping.add milk"]]);
    expect(pages[3].text).toContain("There is no way.");
  });

  test("stops splitting at its depth", async () => {
    const { reason, pages } = await run(({ tools }) => (tools.includes("fridge_all") ? giveUp : outline("Shop")), {
      strategy: hybrid({ depth: 2 }),
    });
    expect([reason, pages.length]).toEqual(["failed", 4]);
  });
});
