// The shop's tools, rebuilt from their schemas and recorded results.
import { cents, commonTools, fail, record, sum } from "./common-tools.mjs";

const count = (list, wanted) => list.filter((one) => one === wanted).length;
const same = (a, b) => a.toLowerCase() === b.toLowerCase();

export function retailTools(db) {
  const userOf = (id) => record(db.users, id, "user");
  const methodOf = (order, id) => record(userOf(order.user_id).payment_methods, id, "payment method");
  const findUser = (wanted) => Object.keys(db.users).find((id) => wanted(db.users[id])) ?? fail("user not found");

  function orderOf(id, status, verb) {
    const order = record(db.orders, id, "order");
    if (status && order.status !== status) fail(`non-${status} order cannot be ${verb}`);
    return order;
  }

  function credit(method, amount) {
    if (method.source === "gift_card") method.balance = cents(method.balance + amount);
  }

  function missingItem(order, ids) {
    const held = order.items.map(({ item_id }) => item_id);
    return ids.find((id) => count(ids, id) > count(held, id));
  }

  /** The new variant for each item, and what the change costs. */
  function swap(order, { item_ids, new_item_ids }) {
    const missing = missingItem(order, item_ids);
    if (missing) fail(`${missing} not found`);
    if (item_ids.length !== new_item_ids.length) fail("the number of items to be exchanged should match");
    const pairs = item_ids.map((id, n) => {
      const item = order.items.find(({ item_id }) => item_id === id);
      const variant = db.products[item.product_id].variants[new_item_ids[n]];
      return variant?.available ? { item, variant } : fail(`new item ${new_item_ids[n]} not found or available`);
    });
    return {
      variants: pairs.map(({ variant }) => variant),
      difference: sum(pairs.map(({ item, variant }) => variant.price - item.price)),
    };
  }

  return {
    ...commonTools,
    find_user_id_by_email: ({ email }) => findUser((user) => same(user.email, email)),
    find_user_id_by_name_zip: ({ first_name, last_name, zip }) =>
      findUser(
        ({ name, address }) =>
          same(name.first_name, first_name) && same(name.last_name, last_name) && address.zip === zip,
      ),
    get_user_details: ({ user_id }) => userOf(user_id),
    get_order_details: ({ order_id }) => orderOf(order_id),
    get_product_details: ({ product_id }) => record(db.products, product_id, "product"),
    list_all_product_types: () =>
      Object.fromEntries(
        Object.values(db.products)
          .map((one) => [one.name, one.product_id])
          .sort(),
      ),
    modify_user_address: ({ user_id, ...address }) => Object.assign(userOf(user_id), { address }),
    modify_pending_order_address: ({ order_id, ...address }) =>
      Object.assign(orderOf(order_id, "pending", "modified"), { address }),

    cancel_pending_order({ order_id, reason }) {
      const order = orderOf(order_id, "pending", "cancelled");
      const refunds = order.payment_history.map((payment) => ({ ...payment, transaction_type: "refund" }));
      for (const { payment_method_id, amount } of refunds) credit(methodOf(order, payment_method_id), amount);
      order.payment_history.push(...refunds);
      return Object.assign(order, { status: "cancelled", cancel_reason: reason });
    },

    modify_pending_order_payment({ order_id, payment_method_id }) {
      const order = orderOf(order_id, "pending", "modified");
      const method = methodOf(order, payment_method_id);
      const [paid, ...later] = order.payment_history;
      if (later.length > 0) fail("there should be exactly one payment for a pending order");
      if (paid.payment_method_id === payment_method_id)
        fail("the new payment method should be different from the current one");
      if (method.balance < paid.amount) fail("insufficient gift card balance to pay for the order");
      order.payment_history.push({ ...paid, payment_method_id }, { ...paid, transaction_type: "refund" });
      credit(method, -paid.amount);
      credit(methodOf(order, paid.payment_method_id), paid.amount);
      return order;
    },

    modify_pending_order_items({ order_id, payment_method_id, ...change }) {
      const order = orderOf(order_id, "pending", "modified");
      const { variants, difference } = swap(order, change);
      const method = methodOf(order, payment_method_id);
      if (method.balance < difference) fail("insufficient gift card balance to pay for the new item");
      const transaction_type = difference > 0 ? "payment" : "refund";
      order.payment_history.push({ transaction_type, amount: Math.abs(difference), payment_method_id });
      credit(method, -difference);
      for (const [n, id] of change.item_ids.entries()) {
        const { item_id, price, options } = variants[n];
        Object.assign(
          order.items.find((item) => item.item_id === id),
          { item_id, price, options },
        );
      }
      return Object.assign(order, { status: "pending (item modified)" });
    },

    exchange_delivered_order_items({ order_id, payment_method_id, ...change }) {
      const order = orderOf(order_id, "delivered", "exchanged");
      const difference = cents(swap(order, change).difference);
      if (methodOf(order, payment_method_id).balance < difference)
        fail("insufficient gift card balance to pay for the price difference");
      return Object.assign(order, {
        status: "exchange requested",
        exchange_items: change.item_ids.toSorted(),
        exchange_new_items: change.new_item_ids.toSorted(),
        exchange_payment_method_id: payment_method_id,
        exchange_price_difference: difference,
      });
    },

    return_delivered_order_items({ order_id, item_ids, payment_method_id }) {
      const order = orderOf(order_id, "delivered", "returned");
      const isOriginal = payment_method_id === order.payment_history[0].payment_method_id;
      if (methodOf(order, payment_method_id).source !== "gift_card" && !isOriginal) {
        fail("payment method should be either the original payment method or a gift card");
      }
      if (missingItem(order, item_ids)) fail("some item not found");
      return Object.assign(order, {
        status: "return requested",
        return_items: item_ids.toSorted(),
        return_payment_method_id: payment_method_id,
      });
    },
  };
}
