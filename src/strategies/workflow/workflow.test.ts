import { expect, test } from "vitest";
import { agent } from "../../agent.js";
import { memory } from "../../core/memory-journal.js";
import { tool } from "../../core/tool.js";
import { call, scripted } from "../../testing.js";
import { RunHistory } from "../../views/history.js";
import { viewWorkflow } from "../../views/workflow.js";
import { workflow } from "./index.js";

const CHART = `flowchart TD
  ask([A customer wants a refund]) --> find[order.find] --> state{Delivered?}
  state -->|result.status == 'delivered'| pay[order.refund] --> thanks([Confirm])
  state -->|otherwise| sorry([Explain])`;
const [find, refund] = [call("order.find"), call("order.refund")];

function shop(script, { status = "delivered", text = CHART, contract = {}, ...options } = {}) {
  const ran: string[] = [];
  const made = (name: string, more = {}) => tool({ name, run: () => ran.push(name) && { status }, ...more });
  const tools = [
    made("order.find", { effect: "read" }),
    made("faq", { effect: "read" }),
    made("order.refund", contract),
    made("order.delete"),
  ];
  const model = scripted(script);
  return { ran, model, desk: agent({ model, tools, strategy: workflow({ text }), ...options }) };
}

test("a clean walk costs no extra model call, and its path can be drawn", async () => {
  const { desk, model } = shop([find, call("faq"), refund, "Refunded."]);
  const outcome = await desk.run("Refund it");
  expect([outcome.status, outcome.usage.modelCalls]).toEqual(["done", 4]);
  expect(model.requests[0]?.text).toContain("4. order.refund [call order_refund] → go to 5");
  const view = await viewWorkflow(new RunHistory(outcome.id, (await desk.show(outcome.id)).events));
  expect(view.path).toEqual(["A customer wants a refund", "order.find", "Delivered?", "order.refund", "Confirm"]);
  expect(view.graph.edges).toHaveLength(5);
});

test("a call out of turn is refused with what comes next", async () => {
  const { desk, ran, model } = shop([refund, find, refund, "Refunded."]);
  expect((await desk.run("Refund it")).status).toBe("done");
  expect(ran).toEqual(["order.find", "order.refund"]);
  expect(model.requests[1]?.text).toContain("Next, call order.find.");
});

test("a closed branch and a write off the chart are refused", async () => {
  const { desk, ran, model } = shop([find, refund, call("order.delete"), "No."], { status: "pending" });
  await desk.run("Refund it");
  expect(ran).toEqual(["order.find"]);
  expect(model.requests[2]?.text).toContain("Closed by the last result: result.status == 'delivered'.");
});

test("the calls of one reply take their turns, so a step runs once", async () => {
  const { desk, ran } = shop([{ calls: [find, refund, refund].flatMap(({ calls }) => calls) }, "Refunded."]);
  await desk.run("Refund it");
  expect(ran).toEqual(["order.find", "order.refund"]);
});

test("an answer before an end is not done", async () => {
  const outcome = await shop([find, "Refunded."]).desk.run("Refund it");
  expect(outcome).toMatchObject({ status: "incomplete", reason: "unverified", answer: null });
  expect(outcome.summary).toContain("has not reached an end");
});

test("a probe's read is no step", async () => {
  const options = { contract: { requires: ["seen()"] }, probes: { "seen()": "order.find({}).status" } };
  expect((await shop([find, refund, "Refunded."], options).desk.run("Refund it")).status).toBe("done");
});

test("a question pauses the walk, which carries on under the chart that it began with", async () => {
  const journal = memory();
  const first = shop([find, call("ask_person", { question: "To the card?" })], { journal });
  const { id, reason, pending } = await first.desk.run("Refund it");
  expect([reason, pending[0]?.why]).toEqual(["question", "To the card?"]);
  const later = shop([refund, "Refunded."], { journal, text: "graph TD\n a --> b" });
  expect((await later.desk.reply(id, "Yes")).status).toBe("done");
  expect(later.ran).toEqual(["order.refund"]);
});

test("a reply to a finished run starts the walk again", async () => {
  const { desk, ran } = shop([find, refund, "Refunded.", refund, find, refund, "Again."]);
  const { id } = await desk.run("Refund it");
  expect((await desk.reply(id, "And the other one")).status).toBe("done");
  expect(ran).toEqual(["order.find", "order.refund", "order.find", "order.refund"]);
});

test("a chart with a problem runs nothing", async () => {
  const { desk, model } = shop([find], { text: CHART.replace("order.refund", "order.refnd") });
  const outcome = await desk.run("Refund it");
  expect([outcome.reason, model.requests.length]).toEqual(["invalid", 0]);
  expect(outcome.summary).toContain('line 3: No tool "order.refnd"');
});
