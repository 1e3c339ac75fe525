import { expect, test } from "vitest";
import { findCopied } from "./copied.js";

test.each([
  ["orders/A17", [{ id: "A17" }], ["A17"]],
  ["ann@example.com", { mail: "Ann@Example.com" }, ["Ann@Example.com"]],
  ["milk", { milk: 0, eggs: 12 }, ["milk"]],
  ["status", { status: "late", id: "A17" }, []],
  ["A170", [{ id: "A17" }], []],
])("%s has taken from %j: %j", (written, result, copied) => {
  expect(findCopied(written, result)).toEqual(copied);
});
