import { expect, test } from "vitest";
import { possibleRules } from "./rules.js";

test("a model under a grammar can order a call with no arguments, but cannot ban its whole tool", () => {
  const run = { tools: [{ name: "deploy" }, { name: "build" }], scoped: { require: [] } };
  const after = (args) => possibleRules([{ tool: "deploy", args, status: "ok" }], run);
  expect(after({})).toEqual(["deploy only after build"]);
  expect(after({ to: "live" })).toEqual(['never deploy({to: "live"})', "deploy only after build"]);
});
