import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { sqlite } from "../adapters/sqlite/index.js";
import { lessonOf } from "../core/lessons.fixture.js";

const cwd = mkdtempSync(join(tmpdir(), "surefoot-lessons-"));
afterAll(() => rmSync(cwd, { recursive: true }));

const main = join(import.meta.dirname, "../../dist/cli/main.js");
const lessons = (...args: string[]) =>
  spawnSync(process.execPath, [main, "lessons", ...args, "--journal", "runs.db"], { cwd, encoding: "utf8" });
const json = (...args: string[]) => JSON.parse(lessons(...args, "--json").stdout);

test("a lesson is added, recalled, edited and forgotten, only within its scope", () => {
  const { id } = json("add", "先拨七。", "--goal", "打开保险箱", "--scope", "ann").lesson;
  expect(json("--scope", "ann", "--goal", "把保险箱打开").lessons).toMatchObject([{ id, run: null }]);
  expect(json("edit", id, "先拨九。").lesson).toMatchObject({ text: "先拨九。", goal: "打开保险箱" });
  expect(lessons("edit", id, " ")).toMatchObject({ status: 2, stderr: expect.stringContaining("needs some words") });
  expect(lessons("forget", id, "--scope", "bob")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no lesson"),
  });
  expect([json("forget", id), json()]).toEqual([{ forgotten: [id] }, { lessons: [] }]);
});

test("a list shows the rule and the record, with no raw control character, and a rule can be taken away", async () => {
  const journal = sqlite(join(cwd, "runs.db"));
  const rule = { kind: "never", tool: "dial", args: { n: 3 } } as const;
  await journal.lessons.put(lessonOf("a", { text: "Dial\x1b[2J seven.", rule, helped: 2 }));
  await journal.close();
  const { stdout } = lessons();
  expect(stdout).toMatch(/rule: never dial\(\{n: 3\}\).*helped 2, did not help 0; from the run r1/s);
  expect(stdout).not.toContain("\x1b");
  expect(json("edit", "a", "--no-rule").lesson.rule).toBeNull();
});
