import { beforeEach, describe, expect, test } from "vitest";
import type { Lesson, Lessons } from "./lessons.js";

export function lessonOf(id: string, more: Partial<Lesson> = {}): Lesson {
  const origin = { scope: "", goal: "Open the safe", run: "r1", created: 1 };
  return { id, text: "Dial seven.", rule: null, helped: 0, failed: 0, ...origin, ...more };
}

/** What every keeper of lessons must do. `open` gives an empty one. */
export function lessonsContract(open: () => Lessons | Promise<Lessons>): void {
  describe("the contract of lessons", () => {
    let lessons: Lessons;
    beforeEach(async () => {
      lessons = await open();
    });
    const found = async (goal: string, scope = "", limit = 10) =>
      (await lessons.search(scope, goal, limit)).map(({ id }) => id);

    test("a lesson comes back as it was put, whatever its text", async () => {
      const rule = { kind: "never", tool: "dial", args: { n: 3, note: "\0" } } as const;
      const lesson = lessonOf("a", { text: `it's "七" \0 😀 \\`, rule, retired: true, run: null, created: 1.8e12 });
      await lessons.put(lesson);
      expect(await lessons.get("a")).toEqual(lesson);
      expect(await lessons.get("b")).toBeUndefined();
    });

    test("a second put with the same id replaces the first", async () => {
      await lessons.put(lessonOf("a"));
      await lessons.put(lessonOf("a", { goal: "Water the plants" }));
      expect([await found("safe"), await found("plants")]).toEqual([[], ["a"]]);
    });

    test("a search finds words of the goal and of the text, in any form and letter case", async () => {
      await lessons.put(lessonOf("safe"));
      await lessons.put(lessonOf("plants", { goal: "Water the plants", text: "Use the café's green can." }));
      expect(await found("OPENING safes")).toEqual(["safe"]);
      expect(await found("Find a green cafe")).toEqual(["plants"]);
      expect(await found("Book the flight")).toEqual([]);
    });

    test("Chinese is found without spaces", async () => {
      await lessons.put(lessonOf("safe", { goal: "打开保险箱", text: "先拨七。" }));
      expect([await found("请把保险箱打开"), await found("预订明天的机票")]).toEqual([["safe"], []]);
    });

    test("the lesson that shares most comes first, and the limit holds", async () => {
      await lessons.put(lessonOf("one", { goal: "Paint the office wall" }));
      await lessons.put(lessonOf("all", { goal: "Open the office safe" }));
      await lessons.put(lessonOf("other", { goal: "Clean the office floor" }));
      expect(await found("Open the office safe", "", 1)).toEqual(["all"]);
    });

    test("a goal is never read as a query", async () => {
      await lessons.put(lessonOf("a"));
      for (const goal of ["", "the", '"', "* - ( ) : & | ! \\ \0"]) expect(await found(goal)).toEqual([]);
      expect(await found(`NOT "safe* AND goal:( ' ; --`)).toEqual(["a"]);
      expect(await found(`safe ${"x".repeat(1e5)}`)).toEqual(["a"]);
    });

    test("one scope never sees another's lessons", async () => {
      for (const scope of ["", "ann", "Ann", "ann%"]) await lessons.put(lessonOf(`of-${scope}`, { scope }));
      expect([await found("safe"), await found("safe", "ann"), await found("safe", "bob")]).toEqual([
        ["of-"],
        ["of-ann"],
        [],
      ]);
      expect(await lessons.list({ scope: "", limit: 10 })).toMatchObject([{ id: "of-" }]);
      expect(await lessons.list({ limit: 10 })).toHaveLength(4);
    });

    test("a list is newest first, in pages", async () => {
      for (const created of [2, 4, 1, 3]) await lessons.put(lessonOf(`n${created}`, { created }));
      expect(await lessons.list({ limit: 2, offset: 1 })).toMatchObject([{ id: "n3" }, { id: "n2" }]);
    });

    test("an edit changes only what it names, and the search follows", async () => {
      const before = lessonOf("a", { rule: { kind: "after", tool: "pull", first: "dial" } });
      await lessons.put(before);
      expect(await lessons.edit("a", { text: "Try nine.", goal: undefined, retired: true })).toBe(true);
      expect(await lessons.get("a")).toEqual({ ...before, text: "Try nine.", retired: true });
      expect([await found("seven"), await found("nine")]).toEqual([[], ["a"]]);
      await lessons.edit("a", { rule: null });
      expect((await lessons.get("a"))?.rule).toBeNull();
    });

    test("counts made at once all add up", async () => {
      await lessons.put(lessonOf("a"));
      await Promise.all([true, false, true, true, false].map((helped) => lessons.count("a", helped)));
      expect(await lessons.get("a")).toMatchObject({ helped: 3, failed: 2 });
    });

    test("a forgotten lesson is gone from everywhere, and stays gone", async () => {
      await lessons.put(lessonOf("a"));
      expect(await lessons.forget("a")).toBe(true);
      const again = [await lessons.forget("a"), await lessons.count("a", true), await lessons.edit("a", { text: "x" })];
      expect(again).toEqual([false, false, false]);
      await lessons.put(lessonOf("b", { goal: "Water the plants" }));
      expect(await found("safe")).toEqual([]);
      expect(await lessons.list({ limit: 10 })).toMatchObject([{ id: "b" }]);
    });
  });
}
