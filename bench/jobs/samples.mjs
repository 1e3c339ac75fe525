// What the jobs' worlds are made of. The same day always gives the same world.
import { retailTools } from "../tau/retail-tools.mjs";

const FIRST = "Ada Bo Cleo Dev Elif Finn Gus Hana Ivo Jun Kai Lena Milo Nia Omar Pia Quin Rosa Sami Tess".split(" ");
const LAST = "Adler Brandt Costa Diaz Eze Fox Gill Haas Ito Joshi Kerr Lund Mora Novak Okoye Park Reyes".split(" ");

export const range = (count) => Array.from({ length: count }, (_, n) => n);
export const lines = (all) => `${all.join("\n")}\n`;
export const toFiles = (list, entry) => Object.fromEntries(list.map(entry));
export const entity = (name, entityType, ...observations) => ({ name, entityType, observations });
export const relation = (from, relationType, to) => ({ from, to, relationType });
export const emailOf = (name) => `${name.toLowerCase().replace(" ", ".")}@example.com`;

export function sampler(day) {
  let state = 7919 * (day + 3);
  const below = (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  return {
    below,
    pick: (list) => list[below(list.length)],
    date: (month) => `2025-${String(month).padStart(2, "0")}-${String(1 + below(28)).padStart(2, "0")}`,
    people: (count) => range(count).map((n) => `${FIRST[(n * 7 + day * 3) % 20]} ${LAST[(n * 5 + day * 4) % 17]}`),
  };
}

/** A shop before and after `work` has used its tools. */
export function shopChange(shop, work, files) {
  const changed = structuredClone(shop);
  work(retailTools(changed));
  return { before: { shop, files }, after: { shop: changed, files } };
}

export const customersOf = (shop) =>
  Object.entries(shop.users).map(([id, user]) => ({ ...user, id, orders: user.orders.map((one) => shop.orders[one]) }));
