// What users stored with a release must open in every later one. If this fails, migrate: the files here never change.
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { postgres } from "surefoot/postgres";
import { sqlite } from "surefoot/sqlite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { emptySchema, POSTGRES, sql, without } from "../../src/adapters/postgres/postgres.fixture.js";
import { readPlan } from "../../src/languages/plan/read.js";
import { readConfig } from "../../src/project/config/index.js";
import { agentFor, GOAL, JOBS, REQUIRE } from "./jobs.mjs";
import { outlineOf, STORIES, worldFor } from "./stories.mjs";

const stored = (name) => join(import.meta.dirname, "1", name);
const folder = mkdtempSync(join(tmpdir(), "surefoot-"));
afterAll(() => rmSync(folder, { recursive: true }));

const OPEN = {
  SQLite({ file }) {
    cpSync(stored(file), join(folder, file));
    return sqlite(join(folder, file));
  },
  async PostgreSQL({ dump }) {
    const url = await emptySchema();
    await sql(url, readFileSync(stored(dump), "utf8"));
    return postgres(url);
  },
};
const kinds = without("the stored PostgreSQL journal's tests", POSTGRES) ? ["SQLite"] : Object.keys(OPEN);

describe.each(kinds)("version 1 in %s", (kind) => {
  let journal = null;
  beforeAll(async () => {
    journal = await OPEN[kind]({ file: "runs.db", dump: "postgres.sql" });
    return () => journal.close();
  });

  test("lessons are whole, and are still found by their goal", async () => {
    expect(await journal.lessons.search("", "list tea", 3)).toMatchObject([
      { text: "List the tea before the milk.", goal: GOAL, run: "reflect" },
    ]);
    expect(await journal.lessons.search("shop", "购物清单", 3)).toMatchObject([
      {
        text: "不要把牛奶加入清单",
        rule: { kind: "never", tool: "add", args: { item: "milk" } },
        helped: 2,
        failed: 1,
      },
    ]);
  });

  test.each(Object.keys(JOBS))("a paused %s run carries on, and repeats no write", async (id) => {
    const listed = [];
    const ours = agentFor(id, journal, "after", listed);
    const { status, pending } = await ours.show(id);
    expect([status, pending]).toMatchObject(["paused", [{ tool: "add", args: { item: "milk" } }]]);
    const outcome = await ours.approve(id, pending[0].id);
    expect([outcome.status, listed]).toEqual(["done", ["milk"]]);
    expect(outcome.calls.map(({ args }) => args.item)).toEqual(["tea", "milk"]);
  });
});

describe.each(kinds)("runs with a past, of version 1 in %s", (kind) => {
  const shown = JSON.parse(readFileSync(stored("stories.json"), "utf8"));
  let journal = null;
  beforeAll(async () => {
    journal = await OPEN[kind]({ file: "stories.db", dump: "stories.sql" });
    return () => journal.close();
  });

  describe.each(Object.keys(shown))("%s", (id) => {
    test("is shown whole", async () => {
      expect(outlineOf(await worldFor(id, journal, "after").agent().show(id))).toEqual(shown[id]);
    });

    test("carries on to its end, and makes each write that remains once", async () => {
      const world = worldFor(id, journal, "after");
      const { status, pending, summary } = await STORIES[id].after(world);
      expect([status, pending, world.received], summary).toEqual(["done", [], STORIES[id].gets]);
    });
  });
});

test("a plan of version 1 runs from its start, and one of a later version is refused", async () => {
  const listed = [];
  const { reason } = await agentFor("saved", undefined, "before", listed).run(GOAL, { require: REQUIRE });
  expect([reason, listed]).toEqual(["approval", ["tea"]]);
  const text = readFileSync(stored("plan.md"), "utf8");
  expect(readPlan(`<!-- surefoot plan 1 -->\n${text}`).problems).toEqual([]);
  expect(readPlan(`\uFEFF<!-- surefoot plan 2 -->\n${text}`).problems[0].message).toMatch(/version 2/);
});

test("a config of version 1 is read whole", async () => {
  expect(await readConfig(stored("surefoot.yaml"))).toMatchObject({
    model: { baseURL: "http://localhost:11434/v1", name: "small", window: 8000 },
    instructions: "Be brief.",
    mcpServers: { files: { command: "node", args: ["server.js"] } },
    tools: { add: { requires: ["open()"], ensures: ["listed(item)"], trusted: ["item"], idempotent: true } },
    probes: { "open()": "input.open" },
    limits: { turns: 20, toolSeconds: 5 },
    journal: stored("runs.db"),
  });
});
