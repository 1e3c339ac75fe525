// What a step costs on PostgreSQL, against one bare insert of as many bytes. It starts a server of its own.
//   node bench/postgres/run.mjs
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { postgres } from "../../dist/adapters/postgres/index.js";
import { agent, tool } from "../../dist/index.js";
import { call, scripted } from "../../dist/testing.js";
import { postgresServer } from "../../scripts/servers.mjs";

const [STEPS, ROUNDS] = [300, 15];
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

async function msPerStep(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / STEPS;
}

/** A step is one reply of the model and one call. */
async function steps(journal, effect) {
  const echo = tool({ name: "echo", effect, input: { type: "object" }, run: ({ n }) => n });
  const model = scripted((_, n) => (n <= STEPS ? call("echo", { n }) : "Done."), { window: 1e6 });
  const outcome = await agent({ model, tools: [echo], journal, limits: { turns: STEPS + 1 } }).run("Count");
  if (outcome.status !== "done") throw new Error(outcome.summary);
  return outcome.id;
}

const folder = mkdtempSync(join(tmpdir(), "surefoot-bench-"));
const server = await postgresServer(folder);
const [journal, pool] = [postgres(server.address), new pg.Pool({ connectionString: server.address })];
try {
  const events = await journal.read(await steps(journal, "read"));
  const body = "x".repeat(JSON.stringify(events).length / STEPS);
  await pool.query("CREATE TABLE bare (n serial PRIMARY KEY, body text)");
  async function inserts() {
    const insert = { name: "bare", text: "INSERT INTO bare (body) VALUES ($1)", values: [body] };
    for (let n = 0; n < STEPS; n++) await pool.query(insert);
  }
  const rounds = [];
  for (let n = 0; n < ROUNDS; n++) {
    const insert = await msPerStep(inserts);
    const read = await msPerStep(() => steps(journal, "read"));
    rounds.push({ insert, read, write: await msPerStep(() => steps(journal, "write")) });
  }
  const figure = (of) => Number(median(rounds.map(of)).toFixed(2));
  const row = (kind) => ({ "wall ms": figure((r) => r[kind]), "times an insert": figure((r) => r[kind] / r.insert) });
  console.table({ "bare insert": row("insert"), "step that reads": row("read"), "step that writes": row("write") });
  console.log(`${body.length} bytes of JSON a step. Medians of ${ROUNDS} rounds of ${STEPS} steps.`);
} finally {
  await Promise.all([journal.close(), pool.end()]);
  await server.stop();
  rmSync(folder, { recursive: true, force: true });
}
