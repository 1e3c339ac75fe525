import { expect, test } from "vitest";
import { fromAiSdk } from "./ai-sdk-tools.js";
import { use } from "./mcp/servers.fixture.js";

const refund = (shown) =>
  use([fromAiSdk("refund", { execute: () => ({ code: 51 }), toModelOutput: () => shown })], "refund");

test.each([
  { type: "error-text", value: "declined" },
  { type: "error-json", value: { why: "declined" } },
])("a call whose toModelOutput gives $type has failed", async (shown) => {
  await expect(refund(shown)).rejects.toThrow(/declined/);
});

test("a call whose toModelOutput gives text keeps its result, and shows the model the text", async () => {
  expect(await refund({ type: "text", value: "sent" })).toMatchObject({ value: { code: 51 }, shown: "sent" });
});
