import { readFileSync, writeFileSync } from "node:fs";
import { agent, tool } from "surefoot";
import { z } from "zod";

/** Lets `change` work on an order and the shop, and saves the shop unless it throws. */
function onOrder(change) {
  return ({ order: id }) => {
    const shop = JSON.parse(readFileSync("shop.json", "utf8"));
    if (!Object.hasOwn(shop.orders, id)) throw new Error(`There is no order ${id}.`);
    change(shop, shop.orders[id], id);
    writeFileSync("shop.json", JSON.stringify(shop, null, 2));
    return "ok";
  };
}

const input = z.object({ order: z.string() });

const tools = [
  tool({
    name: "stock.reserve",
    input,
    ensures: ["reserved(order)"],
    undo: "stock.release({ order })",
    run: onOrder(({ stock }, { item }) => {
      if (stock[item] < 1) throw new Error(`No ${item} is in stock.`);
      stock[item] -= 1;
    }),
  }),
  tool({
    name: "stock.release",
    input,
    requires: ["reserved(order)"],
    ensures: ["not reserved(order)"],
    run: onOrder(({ stock }, { item }) => {
      stock[item] += 1;
    }),
  }),
  tool({
    name: "card.charge",
    input,
    requires: ["reserved(order)"],
    ensures: ["paid(order)"],
    run: onOrder(({ cards }, { card, price }) => {
      if (cards[card] < price) throw new Error(`The gift card holds $${cards[card]}, and the price is $${price}.`);
      cards[card] -= price;
    }),
  }),
  tool({
    name: "parcel.ship",
    input,
    requires: ["paid(order)"],
    run: onOrder(({ shipped }, _, id) => shipped.push(id)),
  }),
];

export default agent({ tools });
