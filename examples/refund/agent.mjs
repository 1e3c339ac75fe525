// Three made-up orders. Each refund is a line in the file that the input `ledger` names.
import { appendFile, readFile } from "node:fs/promises";
import { agent, tool } from "surefoot";
import { z } from "zod";

const ORDERS = new Map([
  ["A1", { total: 40, status: "delivered", days: 3 }],
  ["A2", { total: 25, status: "delivered", days: 90 }],
  ["A3", { total: 60, status: "shipped", days: 0 }],
]);

const input = z.object({ id: z.string().describe("The order number") });

const find = tool({
  name: "order.find",
  description: "Give an order's total, its status, and the days since it was delivered",
  input,
  effect: "read",
  async run({ id }, { input: { ledger = "refunds.txt" } }) {
    const lines = (await readFile(ledger, { encoding: "utf8", flag: "a+" })).split("\n");
    const order = ORDERS.get(id) ?? { status: "unknown" };
    return lines.some((line) => line.startsWith(`${id} `)) ? { ...order, status: "refunded" } : order;
  },
});

const refund = tool({
  name: "order.refund",
  description: "Refund an order in full",
  input,
  // A flowchart orders the calls, and does not see their arguments. This stops a look at A1 from opening a refund of A2.
  requires: ["refundable(id)"],
  async run({ id }, { input: { ledger = "refunds.txt" } }) {
    const { total } = ORDERS.get(id);
    await appendFile(ledger, `${id} ${total}\n`);
    return { refunded: total };
  },
});

export const shop = {
  tools: [find, refund],
  probes: {
    async "refundable(id)"({ id }, { call }) {
      const { status, days } = await call("order.find", { id });
      return status === "delivered" && days <= 30;
    },
  },
};

export default agent(shop);
