// Stands in for the shop's own backend. It takes and gives dollars, and adds up whole cents.
import { readFileSync } from "node:fs";

export const toCents = (dollars) => Math.round(dollars * 100);

/** The orders are kept in memory, so each start has a fresh shop. */
export function openShop() {
  const rows = JSON.parse(readFileSync(new URL("orders.json", import.meta.url), "utf8"));
  const toOrder = ({ cents, refundedCents = 0, ...order }) => ({
    ...order,
    total: cents / 100,
    refunded: refundedCents / 100,
    refundable: (cents - refundedCents) / 100,
  });
  return {
    orders: () => rows.map(toOrder),
    ordersOf: (customer) => rows.filter((row) => row.customer === customer).map(toOrder),
    find: (id) => rows.map(toOrder).find((order) => order.id === id),
    refund(id, amount) {
      const row = rows.find((one) => one.id === id);
      row.refundedCents = (row.refundedCents ?? 0) + toCents(amount);
      return { refunded: amount };
    },
  };
}
