import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import type { JournalEvent } from "./events.js";
import type { Journal, RunHead } from "./journal.js";
import { lessonsContract } from "./lessons.fixture.js";

export const said = (text: string): JournalEvent => ({ type: "reply", text, at: 1 });

export function headOf(id: string, more: Partial<RunHead> = {}): RunHead {
  return { id, goal: "Restock", status: "done", reason: null, tokens: 0, started: 1, updated: 2, ...more };
}

export async function record(journal: Journal, head: RunHead, events = [said("hello")]): Promise<void> {
  const owner = await journal.own(head.id);
  await owner.append(events, { flush: false, head });
  await owner.release();
}

/** What every journal must do. `open` gives an empty one. */
export function journalContract(open: () => Journal | Promise<Journal>): void {
  describe("the journal's contract", () => {
    let journal: Journal;
    beforeEach(async () => {
      journal = await open();
    });
    afterEach(() => journal.close());
    const ids = async (query = {}) => (await journal.list({ limit: 10, ...query })).map(({ id }) => id);

    lessonsContract(() => journal.lessons);

    test("an unknown run has no events, and owning it leaves no trace", async () => {
      await (await journal.own("r")).release();
      expect(await journal.read("r")).toEqual([]);
      expect(await journal.isOwned("r")).toBe(false);
      expect(await ids()).toEqual([]);
      await journal.remove("r");
    });

    test("events come back in order from any point, however they were batched and whoever owned the run", async () => {
      let runs = 0;
      const batches = fc.array(fc.tuple(fc.array(fc.string(), { maxLength: 4 }), fc.boolean()), { maxLength: 6 });
      const property = fc.asyncProperty(batches, fc.nat(12), async (appends, skip) => {
        const id = `run-${runs++}`;
        let owner = await journal.own(id);
        for (const [texts, handOver] of appends) {
          await owner.append(texts.map(said), { flush: handOver });
          if (!handOver) continue;
          await owner.release();
          owner = await journal.own(id);
        }
        const all = appends.flatMap(([texts]) => texts.map(said));
        expect(await journal.read(id)).toEqual(all);
        expect(await journal.read(id, skip)).toEqual(all.slice(skip));
        await owner.release();
      });
      await fc.assert(property, { seed: 1, numRuns: 25 });
    });

    test("any text is kept exactly", async () => {
      const odd = "nul \0, half a pair \ud800, '; DROP TABLE runs; -- 🥛 \\u0000";
      const head = headOf("../Ünï 'run'", { goal: odd });
      const events = [said(odd), said("x".repeat(2_000_000))];
      await record(journal, head, events);
      expect(await journal.read(head.id)).toEqual(events);
      expect(await journal.list({ limit: 1, search: "drop table" })).toEqual([head]);
    });

    test("a reader cannot change the past", async () => {
      await record(journal, headOf("r"));
      Object.assign((await journal.read("r"))[0] ?? {}, { text: "changed" });
      expect(await journal.read("r")).toEqual([said("hello")]);
    });

    test("a run has one owner at a time", async () => {
      const tries = await Promise.allSettled([journal.own("r"), journal.own("r"), journal.own("R")]);
      expect(tries.map(({ status }) => status).sort()).toEqual(["fulfilled", "fulfilled", "rejected"]);
      expect(await journal.isOwned("r")).toBe(true);
      await expect(journal.own("r")).rejects.toMatchObject({ code: "busy" });
      await expect(journal.remove("r")).rejects.toMatchObject({ code: "busy" });
    });

    test("a former owner can neither append nor release the run of the next", async () => {
      const former = await journal.own("r");
      await former.release();
      const next = await journal.own("r");
      await expect(async () => former.append([said("late")], { flush: true })).rejects.toMatchObject({ code: "busy" });
      await former.release();
      expect(await journal.isOwned("r")).toBe(true);
      await next.append([said("mine")], { flush: false });
      expect(await journal.read("r")).toEqual([said("mine")]);
    });

    test("a look at a run never turns away its rightful owner", async () => {
      for (let round = 0; round < 10; round++) {
        const [, owner] = await Promise.all([journal.isOwned("r"), journal.own("r"), journal.isOwned("r")]);
        await owner.release();
        expect(await journal.isOwned("r")).toBe(false);
      }
    });

    test("the list has each run's latest head, paused runs first and then the newest", async () => {
      await record(journal, headOf("old", { updated: 10, status: "paused" }));
      await record(journal, headOf("waits", { updated: 5, status: "paused", reason: "approval" }));
      await record(journal, headOf("b", { updated: 1_800_000_000_000, status: "incomplete" }));
      await record(journal, headOf("a", { updated: 1_800_000_000_000 }));
      await record(journal, headOf("old", { updated: 11, tokens: 7 }), []);
      expect(await ids()).toEqual(["waits", "a", "b", "old"]);
      expect(await ids({ limit: 2, offset: 1 })).toEqual(["a", "b"]);
      expect(await ids({ status: "done" })).toEqual(["a", "old"]);
      expect(await ids({ before: 11 })).toEqual(["waits"]);
      expect(await journal.list({ limit: 1, offset: 3 })).toEqual([headOf("old", { updated: 11, tokens: 7 })]);
    });

    test("a search is for plain text in the id or the goal, in any letter case", async () => {
      await record(journal, headOf("Nightly", { goal: "Buy ÄPFEL at 50% off" }));
      await record(journal, headOf("other", { goal: "Buy 500 eggs" }));
      for (const search of ["nightLY", "äpfel", "50%"]) expect(await ids({ search })).toEqual(["Nightly"]);
      expect(await ids({ search: "_" })).toEqual([]);
    });

    test("a removed run is gone, and its id starts afresh", async () => {
      await record(journal, headOf("kept"));
      await record(journal, headOf("r"));
      await journal.remove("r");
      expect(await ids()).toEqual(["kept"]);
      await record(journal, headOf("r"), [said("anew")]);
      expect(await journal.read("r")).toEqual([said("anew")]);
      expect(await journal.read("kept")).toEqual([said("hello")]);
    });
  });
}
