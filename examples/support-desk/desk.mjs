// The desk's agent. Its rules are contracts, so they hold whatever the customer says and whatever the model does.
import { readFileSync } from "node:fs";
import { agent, tool, workflow } from "surefoot";
import { z } from "zod";

const read = (name) => readFileSync(new URL(name, import.meta.url), "utf8");
const id = z.string().describe("An order number");

/** The orders are kept in memory, so each start has a fresh shop. */
export function openDesk({ model, journal }) {
  const orders = JSON.parse(read("orders.json")).map((order) => ({ ...order, refunded: 0 }));
  const orderOf = (wanted) => orders.find((order) => order.id === wanted);
  const ordersOf = (customer) => orders.filter((order) => order.customer === customer);

  const tools = [
    tool({
      name: "orders.list",
      description: "List the customer's orders",
      effect: "read",
      run: (_, { input }) => ordersOf(input.customer),
    }),
    tool({
      name: "order.find",
      description: "Look up one order",
      input: z.object({ id }),
      effect: "read",
      requires: ["own(id)"],
      run: (args) => orderOf(args.id),
    }),
    tool({
      name: "order.refund",
      description: "Refund an order",
      input: z.object({ id, amount: z.number().positive() }),
      requires: ["own(id)", "owed(id, amount)"],
      // Counts what was refunded before, or a large refund could be split into small ones.
      approval: (args) => orderOf(args.id).refunded + args.amount > 100,
      run(args) {
        orderOf(args.id).refunded += args.amount;
        return { refunded: args.amount };
      },
    }),
  ];
  const probes = {
    "own(id)": "orders.list({}).some((order) => order.id === id)",
    "owed(id, amount)"(args) {
      const { status, total, refunded } = orderOf(args.id);
      return status === "delivered" && refunded + args.amount <= total;
    },
  };
  const instructions = "You are the support desk of a kitchen shop. Be brief.";
  return {
    ordersOf,
    desk: agent({ model, journal, tools, probes, instructions, strategy: workflow({ text: read("desk.mmd") }) }),
  };
}
