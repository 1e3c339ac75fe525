import { z } from "zod";
import { type Paging, paginate } from "../views/paging.js";

export const count = z.coerce.number().int().min(0);

export const paging = z.object({ offset: count.default(0), limit: count.min(1).max(200).default(50) });

/** Asks for one item more than the page holds, which tells whether another page follows. */
export async function fetchPage<Item>(list: (paging: Paging) => Promise<Item[]>, { offset, limit }: Paging) {
  return paginate(await list({ offset, limit: limit + 1 }), { offset: 0, limit });
}
