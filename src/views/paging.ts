export type Paging = { offset: number; limit: number };

/** One page of a longer list. */
export type Paged<Item> = { items: Item[]; more: boolean };

export function paginate<Item>(items: readonly Item[], { offset, limit }: Paging): Paged<Item> {
  return { items: items.slice(offset, offset + limit), more: items.length > offset + limit };
}
