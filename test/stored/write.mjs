// Writes the paused runs and the lessons of a new format version: node test/stored/write.mjs FILE-OR-POSTGRES-URL
// Dump PostgreSQL with `pg_dump --inserts --no-owner`, less its settings and the schema's name. Never rewrite an old version.
import assert from "node:assert/strict";
import { postgres } from "surefoot/postgres";
import { sqlite } from "surefoot/sqlite";
import { agentFor, GOAL, JOBS, REQUIRE } from "./jobs.mjs";

const place = process.argv[2];
const journal = place.startsWith("postgres") ? postgres(place) : sqlite(place);
for (const id of Object.keys(JOBS)) {
  const listed = [];
  const { reason, summary } = await agentFor(id, journal, "before", listed).run(GOAL, { id, require: REQUIRE });
  assert.deepEqual([reason, listed], ["approval", ["tea"]], `${id}: ${summary}`);
}
await journal.lessons.put({
  id: "chinese",
  scope: "shop",
  text: "不要把牛奶加入清单",
  rule: { kind: "never", tool: "add", args: { item: "milk" } },
  goal: "整理购物清单",
  run: null,
  helped: 2,
  failed: 1,
  created: 0,
});
await journal.close();
