// The desk's agent. Its rules are contracts, so they hold whatever the customer says and whatever the model does.
import { readFileSync } from "node:fs";
import { agent, tool, workflow } from "surefoot";
import { z } from "zod";
import { toCents } from "./shop.mjs";

const id = z.string().describe("An order number");
const amount = z.number().min(0.01).multipleOf(0.01).describe("In dollars");

export function openDesk({ shop, model, journal, modelSeconds = 30 }) {
  const tools = [
    tool({
      name: "orders.list",
      description: "List the customer's orders",
      effect: "read",
      run: (_, { input }) => shop.ordersOf(input.customer),
    }),
    tool({
      name: "order.find",
      description: "Look up one order",
      input: z.object({ id }),
      effect: "read",
      requires: ["own(id)"],
      run: ({ id }) => shop.find(id),
    }),
    tool({
      name: "order.refund",
      description: "Refund all or part of an order",
      input: z.object({ id, amount }),
      requires: [
        "own(id)",
        { rule: "order.find({ id }).status === 'delivered'", message: "The order must have been delivered." },
        { rule: "amount <= order.find({ id }).refundable", message: "Refunds cannot exceed the order's total." },
      ],
      approval: [
        // Earlier refunds count, or a large refund could be split into small ones.
        ({ id, amount }) => toCents(shop.find(id).refunded + amount) > 100_00,
        // The customer may have asked twice, in other words, for one refund.
        "calls('order.refund').some(({ args }) => args.id === id && args.amount === amount)",
      ],
      approver: "supervisor",
      // Refunds of one order take turns, from their checks to their results. Other orders do not wait.
      lock: "order(id)",
      run: ({ id, amount }) => shop.refund(id, amount),
    }),
  ];
  return agent({
    model,
    journal,
    tools,
    probes: {
      "own(id)": {
        test: "orders.list({}).some((order) => order.id === id)",
        message: "The order must be one of this customer's.",
      },
    },
    strategy: workflow({ text: readFileSync(new URL("desk.mmd", import.meta.url), "utf8") }),
    instructions: "You are the support desk of a kitchen shop. Be brief.",
    // A customer is waiting, so a silent model is given up on early.
    limits: { modelSeconds, seconds: 600, turns: 20 },
  });
}
