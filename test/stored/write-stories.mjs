// Writes the stories of a new format version, and prints what `show` gives for each, which is kept as stories.json:
// node test/stored/write-stories.mjs FILE-OR-POSTGRES-URL. Dump PostgreSQL as write.mjs says.
import assert from "node:assert/strict";
import { postgres } from "surefoot/postgres";
import { sqlite } from "surefoot/sqlite";
import { outlineOf, STORIES, worldFor } from "./stories.mjs";

const place = process.argv[2];
const journal = place.startsWith("postgres") ? postgres(place) : sqlite(place);
const shown = {};
for (const [id, { before, had }] of Object.entries(STORIES)) {
  const world = worldFor(id, journal, "before");
  await before(world);
  const outcome = await world.agent().show(id);
  assert.deepEqual(world.received, had, `${id}: ${outcome.summary}`);
  shown[id] = outlineOf(outcome);
}
await journal.close();
console.log(JSON.stringify(shown, null, 2));
