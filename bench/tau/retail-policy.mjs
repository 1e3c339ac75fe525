// The shop's policy as contracts and probes. Each rule names words of the policy line that it comes from.
const orderOf = (order_id, { call }) => call("get_order_details", { order_id });

async function methodOf({ user_id }, id, { call }) {
  return (await call("get_user_details", { user_id })).payment_methods[id];
}

const covers = (method, amount) => method !== undefined && (method.source !== "gift_card" || method.balance >= amount);

/** Each item with the variant of its own product that is to replace it, if there is one. */
function swapsOf(order, { item_ids, new_item_ids }, { call }) {
  return Promise.all(
    item_ids.map(async (id, n) => {
      const item = order.items.find(({ item_id }) => item_id === id);
      const product = item && (await call("get_product_details", { product_id: item.product_id }));
      return { item, variant: product?.variants[new_item_ids[n]] };
    }),
  );
}

const PENDING = ["own(order_id)", "pending(order_id)"];
const DELIVERED = ["own(order_id)", "delivered(order_id)"];
const SWAP = [
  "other_options(order_id, item_ids, new_item_ids)",
  "difference_covered(order_id, item_ids, new_item_ids, payment_method_id)",
];
const AUTHENTICATES = { ensures: ["customer(result)"] };

export const contracts = {
  find_user_id_by_email: AUTHENTICATES,
  find_user_id_by_name_zip: AUTHENTICATES,
  modify_user_address: { requires: ["authenticated(user_id)"] },
  cancel_pending_order: { requires: PENDING },
  modify_pending_order_address: { requires: PENDING },
  modify_pending_order_payment: { requires: [...PENDING, "other_payment(order_id, payment_method_id)"] },
  modify_pending_order_items: { requires: [...PENDING, ...SWAP] },
  exchange_delivered_order_items: { requires: [...DELIVERED, ...SWAP] },
  return_delivered_order_items: { requires: [...DELIVERED, "refundable_to(order_id, payment_method_id)"] },
};

export const rules = {
  "authenticated(id)": { policy: "you have to authenticate the user", probe: 'holds("customer", id)' },
  "own(id)": {
    policy: "only help one user per conversation",
    probe: 'holds("customer", get_order_details({ order_id: id }).user_id)',
  },
  "pending(id)": {
    policy: "if its status is 'pending'",
    probe: 'get_order_details({ order_id: id }).status === "pending"',
  },
  "delivered(id)": {
    policy: "if its status is 'delivered'",
    probe: 'get_order_details({ order_id: id }).status === "delivered"',
  },

  "other_payment(id, method)": {
    policy: "different from the original payment method",
    async probe({ id, method }, world) {
      const order = await orderOf(id, world);
      const [{ payment_method_id, amount }] = order.payment_history;
      return method !== payment_method_id && covers(await methodOf(order, method, world), amount);
    },
  },

  "other_options(id, item_ids, new_item_ids)": {
    policy: "same product but of different product option",
    async probe({ id, ...change }, world) {
      const swaps = await swapsOf(await orderOf(id, world), change, world);
      return swaps.every(({ item, variant }) => variant?.available && variant.item_id !== item.item_id);
    },
  },

  "difference_covered(id, item_ids, new_item_ids, method)": {
    policy: "enough balance to cover the price difference",
    async probe({ id, method, ...change }, world) {
      const order = await orderOf(id, world);
      const swaps = (await swapsOf(order, change, world)).filter(({ variant }) => variant);
      const difference = swaps.reduce((total, { item, variant }) => total + variant.price - item.price, 0);
      return covers(await methodOf(order, method, world), difference);
    },
  },

  "refundable_to(id, method)": {
    policy: "must either go to the original payment method",
    async probe({ id, method }, world) {
      const order = await orderOf(id, world);
      if (method === order.payment_history[0].payment_method_id) return true;
      return (await methodOf(order, method, world))?.source === "gift_card";
    },
  },
};
