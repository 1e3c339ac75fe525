// Carries runs on in SQLite until it is killed: by its parent, or by itself at its nth point.
import { writeSync } from "node:fs";
import { sqlite } from "../../dist/adapters/sqlite/index.js";
import { shelver, startOf } from "./jobs.mjs";
import { witnessed } from "./record.mjs";
import { withoutIntent, withoutLocks } from "./sabotage.mjs";

const { path, record, ids, diesAt, waitMs, without } = JSON.parse(process.argv[2]);
let points = 0;
function point() {
  if (++points === diesAt) process.kill(process.pid, "SIGKILL");
  // By now the parsers are loaded, so that a timed kill finds runs at work.
  if (points === 12) writeSync(1, "at work\n");
}

const real = witnessed(sqlite(path), record, point);
const journal = { intent: withoutIntent, locks: withoutLocks }[without]?.(real) ?? real;
const agent = shelver({ journal, record, waitMs, point });
const results = await Promise.allSettled(ids.map((id) => agent.run(...startOf(id))));
writeSync(1, `finished ${JSON.stringify(results.flatMap(({ reason }) => reason?.message ?? []))}\n`);
