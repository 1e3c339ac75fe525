import { expect, test } from "vitest";
import { agent } from "../agent.js";
import { call, scripted } from "../testing.js";

const input = { type: "object", properties: { seat: { type: "string" } } };
const tools = [{ name: "book", input, run: ({ seat }) => (seat === "B2" ? "ok" : Promise.reject(new Error("sold"))) }];
const correcting = (seat) => ({
  calls: [call("book", { seat }), call("replace_write", { failed: 1 })].flatMap(({ calls }) => calls),
});

test("a failed write says how to settle it, so that its correction costs no further model call", async () => {
  const model = scripted([call("book", { seat: "A1" }), correcting("B2"), "I booked B2."]);
  expect(await agent({ model, tools }).run("Book A1 or B2.")).toMatchObject({
    status: "done",
    usage: { modelCalls: 3 },
  });
  expect(model.requests[1].text).toContain("replace_write({failed: 1})");
});

test("a correction that fails too replaces nothing", async () => {
  const model = scripted([call("book", { seat: "A1" }), correcting("A2"), "I booked A2."]);
  const { reason, summary } = await agent({ model, tools }).run("Book A1 or A2.");
  expect(reason).toBe("unverified");
  expect(summary).not.toContain("replacement");
});
