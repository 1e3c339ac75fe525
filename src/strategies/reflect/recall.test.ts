import fc from "fast-check";
import Database from "libsql";
import { describe, expect, test } from "vitest";
import { sqliteLessons } from "../../adapters/sqlite/lessons.js";
import { lessonOf } from "../../core/lessons.fixture.js";
import { memoryLessons } from "../../core/memory-lessons.js";
import { splitTerms } from "../../core/terms.js";
import { keep } from "./keep.js";
import { likeness, sayTheSame } from "./likeness.js";
import { recall } from "./recall.js";

/** A goal, and other wordings of it. */
const GOALS = [
  ["Open the safe.", "Please get that safe opened", "Unlock the safe", "I need the office safe open by noon"],
  ["Make the failing tests pass", "Fix the code so that every test passes", "Our tests fail. Repair them."],
  ["Are the milk and eggs enough? List what is short.", "Check if we are short of eggs or milk"],
  ["Refund order 1182 to the customer's card", "The customer wants a refund for their order"],
  ["打开保险箱", "请帮我把保险箱打开", "把办公室的保险柜打开一下"],
  ["检查冰箱里的牛奶和鸡蛋够不够，不够就加入购物清单", "看看冰箱还有没有鸡蛋和牛奶，缺的写进购物清单"],
  ["修复代码，让所有测试通过", "测试没有通过，请修复"],
  ["把API文档部署到staging服务器", "在staging服务器上部署API文档"],
] as const;

const UNRELATED = [
  "Book a flight to Lisbon for next Tuesday",
  "What is the weather like in the morning?",
  "Please do that for me",
  "Summarise the quarterly report and list its three main risks",
  "请帮我预订明天去上海的机票",
  "今天的天气怎么样",
  "把这份季度报告翻译成英文",
];

describe.each([
  ["memory", memoryLessons],
  ["SQLite", () => sqliteLessons(new Database(":memory:"))],
])("in %s", (_, open) => {
  async function recalling() {
    const lessons = open();
    for (const [goal] of GOALS) await keep(lessons, { scope: "", goal, text: "Look first, then report the weather." });
    return async (goal: string) => (await recall(lessons, "", goal, 3)).map((lesson) => lesson.goal);
  }

  test("a reworded goal recalls its lesson, and no other", async () => {
    const recalled = await recalling();
    for (const [goal, ...wordings] of GOALS)
      for (const wording of wordings) expect(await recalled(wording), wording).toEqual([goal]);
  });

  test("an unrelated goal recalls nothing", async () => {
    const recalled = await recalling();
    for (const goal of UNRELATED) expect(await recalled(goal), goal).toEqual([]);
  });

  test.each(["Do it", "Get it", "🙂", "好"])("even the goal %j recalls its own lesson", async (goal) => {
    const lessons = open();
    await keep(lessons, { scope: "", goal, text: "Ask what is meant." });
    expect(await recall(lessons, "", goal, 3)).toHaveLength(1);
  });

  test("a lesson with no goal is recalled by its words, however many", async () => {
    const lessons = open();
    const more =
      "Guessing sets off an alarm, which calls security, locks every door, wakes neighbours and costs money.";
    await keep(lessons, { scope: "", text: `The safe opens on seven. ${more}` });
    expect(await recall(lessons, "", "Open the safe", 3)).toHaveLength(1);
    expect(await recall(lessons, "", "Book a flight to Lisbon with the travel money", 3)).toEqual([]);
  });

  test("of two lessons for one goal, the one that has helped comes first", async () => {
    const lessons = open();
    await lessons.put(lessonOf("good", { helped: 3 }));
    await lessons.put(lessonOf("bad", { failed: 3, created: 2 }));
    expect(await recall(lessons, "", "Open the safe", 1)).toMatchObject([{ id: "good" }]);
  });

  test("a near-duplicate merges within its scope and goal, and keeps its record", async () => {
    const lessons = open();
    const first = {
      scope: "",
      goal: "Open the safe",
      run: "r",
      text: "Listen to the lock, then dial the number slowly.",
    };
    const { id } = await keep(lessons, first);
    await lessons.count(id, true);
    const text = "Listen to the lock and then dial the number slowly!";
    expect(await keep(lessons, { ...first, text })).toMatchObject({ id, text, helped: 1 });
    const rule = { kind: "never", tool: "dial", args: { n: 3 } } as const;
    for (const other of [{ scope: "ann" }, { goal: "Phone the bank" }, { rule }])
      await keep(lessons, { ...first, ...other });
    await keep(lessons, { ...first, rule, text: "The same rule in other words." });
    expect(await lessons.list({ limit: 10 })).toHaveLength(4);
  });
});

test.each([
  ["先听锁的声音，再慢慢地拨号码。", "先听锁的声音，再慢慢地拨号码吧", true],
  ["Turn the dial of the safe to the number 3.", "Turn the dial of the safe to the number 7.", false],
  ["Next time you should open the lid of the box.", "Next time you should not open the lid of the box.", false],
  ["Build, then deploy.", "Deploy, then build.", false],
])("%j and %j say the same: %s", (one, other, same) => {
  expect(sayTheSame(one, other)).toBe(same);
});

test("likeness is symmetric and within 0 and 1, and terms are safe in any query", () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.lorem());
  const like = (one: string, other: string) => likeness(new Set(splitTerms(one)), other);
  const property = fc.property(text, text, (one, other) => {
    expect(like(one, other)).toBe(like(other, one));
    expect(like(one, other)).toBeLessThanOrEqual(1);
    for (const term of splitTerms(one)) expect(term).toMatch(/^(?:[a-z0-9]|\P{ASCII})+$/u);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
