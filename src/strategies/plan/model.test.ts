// What a model is shown, and what it may reply, when it plans and when it answers.
import { expect, test } from "vitest";
import { agent } from "../../agent.js";
import { call, scripted } from "../../testing.js";
import { plan } from "./index.js";

const BOOK = '# Book\n\n- [ ] Book B2\n  - call: `book({ seat: "B2" })`\n';
const SEAT = { type: "object", properties: { seat: { type: "string" } } };

function theatre(script, options = {}) {
  const booked = [];
  const output = { type: "object", properties: { free: { type: "number" } } };
  const tools = [
    { name: "book", input: SEAT, run: ({ seat }) => booked.push(seat) && `TK-58 ${"terms ".repeat(200)}` },
    { name: "seats", effect: "read", output, run: () => ({ free: 0 }) },
    { name: "broken", effect: "read", run: () => Promise.reject(new Error("down")) },
  ];
  const model = scripted(script);
  return { booked, model, desk: agent({ model, tools, limits: { window: 200_000 }, strategy: plan(options) }) };
}

test("the planner sees the type of a result", async () => {
  const { desk, model } = theatre([BOOK, "Booked."]);
  await desk.run("Book B2.");
  expect(model.requests[0].text).toContain("Returns {free?: number}");
});

test("a question is answered with no plan", async () => {
  const { desk } = theatre([call("seats"), "No seat is free."]);
  expect(await desk.run("Is a seat free?")).toMatchObject({ status: "done", answer: "No seat is free." });
});

test.each([
  ["work is required", ["B2 is booked."], { require: ["book"] }],
  ["a write was tried while planning", [call("book", { seat: "B2" }), "B2 is booked."], {}],
  ["they are a plan in a wrong form", ['I will call book({ seat: "B2" }).'], {}],
])("plain words are no answer where %s", async (_, script, options) => {
  expect((await theatre(script).desk.run("Book B2.", options)).status).toBe("incomplete");
});

test("the answer carries on the planner's context, which a provider has cached", async () => {
  const { desk, model } = theatre([BOOK, "Booked."]);
  await desk.run("Book B2.");
  const [planning, answering] = model.requests;
  expect(answering.text.startsWith(planning.text)).toBe(true);
  expect(answering.tools).toEqual(planning.tools);
});

test.each([
  ["the planner", () => theatre([BOOK, "Booked."])],
  ["another model", () => theatre(["Booked."], { model: scripted([BOOK]) })],
])("%s sees a write's result once when it answers", async (_, make) => {
  const { desk, model } = make();
  await desk.run("Book B2.");
  expect(model.requests.at(-1).text.match(/TK-58/g)).toHaveLength(1);
});

test("remarks after a model's plan are no steps", async () => {
  const { desk } = theatre([`${BOOK}\nWhy I chose it:\n- A1 is sold`, "Booked."]);
  const { events } = await desk.show((await desk.run("Book B2.")).id);
  expect(events.find(({ type }) => type === "plan").text).not.toContain("A1");
});

test("only the last open step is told that it gives the answer", async () => {
  const { desk, model } = theatre(["Done."], { text: "- Think\n- Report" });
  await desk.run("Go.");
  expect(model.requests.map(({ text }) => text.includes("final answer"))).toEqual([false, true]);
});

test("a loop takes its element apart", async () => {
  const text = "- Book\n  - for: `[row, n] of Object.entries({ B: 2, C: 3 })`\n  - call: `book({ seat: row + n })`";
  const { desk, booked } = theatre([], { text });
  await desk.run("Go.");
  expect(booked).toEqual(["B2", "C3"]);
});

test("a revision that drops the condition of a write goes back, and the write does not run", async () => {
  const guarded = `${BOOK}  - when: \`house.free > 0\`\n`;
  const first = `- [ ] Look\n  - id: house\n  - call: \`seats({})\`\n- [ ] Fail\n  - call: \`broken({})\`\n${guarded.slice(8)}`;
  const { desk, model, booked } = theatre([first, BOOK, guarded, "It is full."]);
  expect((await desk.run("Book B2 if a seat is free.")).status).toBe("done");
  expect(booked).toEqual([]);
  expect(model.requests[2].text).toContain("could write only under");
});
