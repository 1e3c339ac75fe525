// The campaign's MCP server. Each payment is a line of its log, which is all that the judge knows of the world.
const { appendFileSync, existsSync, readFileSync, rmSync } = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");

const [log, orders] = process.argv.slice(2);
const note = (entry) => appendFileSync(log, `${JSON.stringify(entry)}\n`);

/** The bank does the killing, since only it can hit the short time between a payment and its reply. */
function takeOrder() {
  if (!existsSync(orders)) return () => {};
  const { pid = process.pid, moment } = JSON.parse(readFileSync(orders, "utf8"));
  rmSync(orders);
  return (now) => {
    if (now !== moment) return;
    note({ killed: pid });
    process.kill(pid, "SIGKILL");
  };
}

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
    const killIf = takeOrder();
    killIf("before the payment");
    await sleep(Math.random() * 4);
    note(payment);
    killIf("before the reply");
    await sleep(Math.random() * 4);
    setTimeout(killIf, Math.random() * 10, "after the reply");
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
