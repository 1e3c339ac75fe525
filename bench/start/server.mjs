// An MCP server with two tools, and no library to load.
import { createInterface } from "node:readline";

const inputSchema = { type: "object", properties: { item: { type: "string" } }, required: ["item"] };
const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "shop", version: "1" },
  }),
  "tools/list": () => ({
    tools: [
      { name: "count", inputSchema, annotations: { readOnlyHint: true } },
      { name: "order", inputSchema },
    ],
  }),
  "tools/call": () => ({ content: [{ type: "text", text: "1" }] }),
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const result = RESULTS[method]?.(params);
  const reply = result ? { result } : { error: { code: -32601, message: "No such method." } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
