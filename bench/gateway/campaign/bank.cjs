// The campaign's MCP server. Each payment is a line of its log, which is all that the judge knows of the world.
const { appendFileSync } = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");

const note = (entry) => appendFileSync(process.argv[2], `${JSON.stringify(entry)}\n`);
const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "bank", version: "1" },
  }),
  "tools/list": () => ({
    tools: [{ name: "pay", inputSchema: { type: "object", properties: { invoice: { type: "integer" } } } }],
  }),
  async "tools/call"({ arguments: { invoice } }) {
    const payment = { invoice, reference: `${process.pid}-${process.hrtime.bigint()}` };
    await sleep(Math.random() * 8);
    note(payment);
    await sleep(Math.random() * 8);
    return { content: [], structuredContent: payment };
  },
};

note({ server: process.pid });
require("node:readline")
  .createInterface({ input: process.stdin })
  .on("close", process.exit)
  .on("line", async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: await METHODS[method](params) }));
  });
