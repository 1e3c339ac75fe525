// The list of runs as they really stand. A run's stored head is only rewritten when it starts or stops.
import type { Journal, RunHead } from "../core/journal.js";
import { searchWords } from "../core/journal.js";
import type { Status } from "../core/outcome.js";
import { type Paged, type Paging, paginate } from "./paging.js";
import { listUnraised } from "./pending.js";
import { Reader } from "./reader.js";
import type { RunRow } from "./types.js";

export type RunFilter = { search?: string; status?: Status };

const BATCH = 1000;
/** How many of the latest unfinished runs are searched for one that was killed during a write. */
const MAX_UNFINISHED = 1000;
const MAX_FOLLOWED = 100;
const MAX_GOAL = 1000;

export class RunList {
  readonly #journal: Journal;
  readonly #reader: Reader;
  /** A run with no owner cannot change unless its head does, so it is read once. */
  readonly #abandoned = new Map<string, RunRow>();

  constructor(journal: Journal) {
    this.#journal = journal;
    this.#reader = new Reader(journal, MAX_FOLLOWED);
  }

  /** Runs that wait for a user come first. Those that were killed during a write count as `paused` here. */
  async page({ search, status, offset, limit }: RunFilter & Paging): Promise<Paged<RunRow>> {
    const unfinished = status === "done" ? [] : await this.#find({ search, status: "incomplete" }, MAX_UNFINISHED);
    const rows = new Map<string, RunRow>();
    for (const head of unfinished) rows.set(head.id, await this.#toRow(head));
    const killed = [...rows.values()].filter(({ uncertain }) => uncertain);
    const heads = await this.#find({ search, status }, offset + limit + killed.length + 1);
    const others = heads.filter(({ id }) => !rows.get(id)?.uncertain);
    const { items, more } = paginate(status === "incomplete" ? others : [...killed, ...others], { offset, limit });
    const shown = await Promise.all(items.map((head) => rows.get(head.id) ?? this.#toRow(head)));
    return { items: shown.map((row) => ({ ...row, goal: row.goal.slice(0, MAX_GOAL) })), more };
  }

  /** The journal searches for one piece of text, so it gets the longest word and the others are tested here. */
  async #find({ search = "", status }: RunFilter, count: number): Promise<RunHead[]> {
    const [longest, ...words] = (search.toLowerCase().match(/\S+/g) ?? []).sort((a, b) => b.length - a.length);
    if (words.length === 0) return this.#journal.list({ search: longest, status, limit: count });
    const found: RunHead[] = [];
    for (let offset = 0; found.length < count; offset += BATCH) {
      const heads = await this.#journal.list({ search: longest, status, limit: BATCH, offset });
      found.push(...heads.filter((head) => words.every((word) => searchWords(head).includes(word))));
      if (heads.length < BATCH) break;
    }
    return found.slice(0, count);
  }

  async #toRow(head: RunHead): Promise<RunRow> {
    if (head.reason !== "running" && head.reason !== "interrupted") return head;
    const key = `${head.updated} ${head.id}`;
    const known = this.#abandoned.get(key);
    if (known) return known;
    // A run that cannot be read must not hide the others. Opening it shows the error.
    const run = await this.#reader.read(head.id).catch(() => undefined);
    if (!run) return { ...head, reason: "interrupted" };
    const row: RunRow = { ...run.state.toHead(head.id), updated: run.events.at(-1)?.at ?? head.updated };
    if (run.owned) return row;
    if (row.reason === "running") row.reason = "interrupted";
    if (listUnraised(run).length > 0) row.uncertain = true;
    this.#reader.forget(head.id);
    if (this.#abandoned.size > 2 * MAX_UNFINISHED) this.#abandoned.clear();
    this.#abandoned.set(key, row);
    return row;
  }
}
