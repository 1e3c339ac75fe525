import { expect, test } from "vitest";
import { agent } from "../../agent.js";
import { scripted } from "../../testing.js";
import { program } from "./index.js";

const input = { type: "object", properties: { seat: { type: "string" } } };
const book = ({ seat }) => (seat === "A1" ? Promise.reject(new Error("SECRET sold")) : "SECRET ticket");
const FALLBACK =
  'try { await book({ seat: "A1" }); } catch { await book({ seat: await free({}) }); } return "Booked.";';

function theatre(text, model) {
  const output = { type: "string", enum: ["SEAT"] };
  const tools = [
    { name: "book", input, run: book },
    { name: "free", effect: "read", output, run: () => "SECRET seat" },
  ];
  return agent({ model, tools, strategy: program({ text }) });
}

test("a fallback that the model confirms lets the answer through, and the failure is still told", async () => {
  const outcome = await theatre(FALLBACK, scripted(["Yes."])).run("Book A1, or else any.");
  expect(outcome).toMatchObject({ status: "done", answer: "Booked.", notDone: [{ args: { seat: "A1" } }] });
});

test("the model that judges sees nothing from a result, and has no tool", async () => {
  const model = scripted(["Yes."]);
  await theatre(FALLBACK, model).run("Book A1, or else any.");
  expect(model.requests).toMatchObject([{ tools: [], text: expect.not.stringContaining("SECRET") }]);
});

test.each([
  ["the model says no", FALLBACK, "No."],
  ["the model's verdict is unclear", FALLBACK, "Yes and no."],
  ["there is no model", FALLBACK, undefined],
  ["the other write came first", 'await book({ seat: "B2" }); await book({ seat: "A1" }).catch(() => {});', "Yes."],
  ["the two overlapped", 'await Promise.allSettled([book({ seat: "A1" }), book({ seat: "B2" })]);', "Yes."],
])("a failed write stands if %s", async (_, text, verdict) => {
  expect((await theatre(text, verdict && scripted([verdict])).run("Book.")).reason).toBe("unverified");
});

test("a program's writer sees the types of results and the limit on model calls", async () => {
  const model = scripted(["return 1;"]);
  await theatre(undefined, model).run("Go.");
  expect(model.requests[0].text).toContain('Returns: "SEAT"');
  expect(model.requests[0].text).toContain("may make only 50");
});
