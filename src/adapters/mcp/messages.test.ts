import { deserializeMessage } from "@modelcontextprotocol/client";
import { expect, test } from "vitest";
import { readable } from "./messages.js";

const error = { code: -32000, message: "no" };
const result = { content: [], structuredContent: { error: null, _meta: null } };

test.each([
  [{ result, error: null }, { result }],
  [{ result: { ...result, _meta: null } }, { result }],
  [{ result, method: null, params: null }, { result }],
  [{ result: null, error }, { error }],
])("the answer %j is read without its nulls, and its data keeps them", (written, read) => {
  const head = { jsonrpc: "2.0", id: 1 };
  expect(deserializeMessage(readable(JSON.stringify({ ...head, ...written })))).toEqual({ ...head, ...read });
});
