import { z } from "zod";
import type { Paged } from "./views.js";

export const count = z.coerce.number().int().min(0);

export const paging = z.object({ offset: count.default(0), limit: count.min(1).max(200).default(50) });

export type Paging = z.infer<typeof paging>;

export function paginate<Item>(items: readonly Item[], { offset, limit }: Paging): Paged<Item> {
  return { items: items.slice(offset, offset + limit), more: items.length > offset + limit };
}

/** Asks for one item more than the page holds, which tells whether another page follows. */
export async function fetchPage<Item>(list: (paging: Paging) => Promise<Item[]>, { offset, limit }: Paging) {
  return paginate(await list({ offset, limit: limit + 1 }), { offset: 0, limit });
}
