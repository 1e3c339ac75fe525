// `surefoot audit` with examples/airline on logged runs, beside the live replay.   node bench/tau/audit.mjs DATA [LOGS]
// Needs `npm run build`. The shop is rebuilt only for the replay: the audit gets the logs and the YAML alone.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { isWrite, readLines, readShop } from "./data.mjs";
import { refusedWrites } from "./gate.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const [folder = "", file = join(folder, "logs-openai", "airline.jsonl")] = process.argv.slice(2);
if (!existsSync(file) || !existsSync(join(folder, "tau-airline"))) {
  console.error("Give a folder that holds tau-airline and logs-openai.");
  process.exit(2);
}
const airline = readShop(folder, "airline");

function audit(logs) {
  const command = [here("../../dist/cli/main.js"), "audit", logs, "--json"];
  const config = ["--config", here("../../examples/airline/surefoot.yaml")];
  const { status, stdout } = spawnSync(process.execPath, [...command, ...config], { maxBuffer: 2 ** 28 });
  if (status > 1) throw new Error(`The audit failed: ${stdout}`);
  return JSON.parse(stdout).runs;
}

/** The audit's writes, each with whether the replay refuses it. */
async function besideReplay({ id, calls }) {
  const refused = new Set((await refusedWrites(airline, () => calls)).map(({ index }) => index));
  return calls
    .map((call, index) => ({ id, index, ...call, refused: refused.has(index) }))
    .filter(({ tool }) => isWrite(tool));
}
const contradicts = ({ verdict, refused }) => verdict === (refused ? "kept" : "broken");
const has = (verdict) => (one) => one.verdict === verdict;
const show = ({ id, tool, verdict, reason }) => console.log(`    ${id}: ${tool} is ${verdict}. ${reason ?? ""}`);

const logs = readLines(file);
const runs = [];
for (const [n, judged] of audit(file).entries()) {
  const results = logs[n].messages.filter(({ role }) => role === "tool");
  const all = await besideReplay(judged);
  const rejected = ({ index }) => results[index].content.startsWith("Error");
  runs.push({
    success: logs[n].reward === 1,
    writes: all.filter((one) => !rejected(one)),
    rejected: all.filter(rejected),
  });
}

for (const success of [false, true]) {
  const wrote = runs.filter((run) => run.success === success && run.writes.length > 0);
  const stopped = wrote.filter(({ writes }) => writes.some(({ refused }) => refused));
  const missed = stopped.filter(({ writes }) => !writes.some(has("broken")));
  const writes = wrote.flatMap((run) => run.writes);
  const unknown = writes.filter(has("unknown"));
  const all = runs.filter((run) => run.success === success).length;
  console.log(
    `\n${all} ${success ? "successful" : "failed"} runs, of which ${wrote.length} made ${writes.length} writes`,
  );
  console.log(`  stopped by the replay: ${stopped.length}, of which the audit finds ${stopped.length - missed.length}`);
  for (const run of missed) show(run.writes.find(({ refused }) => refused));
  console.log(`  writes kept: ${writes.filter(has("kept")).length}, broken: ${writes.filter(has("broken")).length}`);
  const inRuns = (some) => `${some.length}, in ${new Set(some.map(({ id }) => id)).size} runs`;
  console.log(`  writes unknown: ${inRuns(unknown)}`);
  const unread = unknown.filter(({ reason }) => /never read (?!get_flight)/.test(reason));
  console.log(`    of those, with a read that the agent could have made and never did: ${inRuns(unread)}`);
}

for (const [key, name] of [
  ["writes", "went through"],
  ["rejected", "the airline's tools rejected"],
]) {
  const decided = runs.flatMap((run) => run[key]).filter(({ verdict }) => verdict !== "unknown");
  const wrong = decided.filter(contradicts);
  console.log(`\nVerdicts against the replay, on writes that ${name}: ${wrong.length} of ${decided.length}`);
  wrong.forEach(show);
  if (key === "writes" && wrong.length > 0) process.exitCode = 1;
}

// The policy judges flights by their dates, where the replay sees their status. This shows what that costs.
const reservations = Object.values(airline.freshDb().reservations);
const messages = reservations.flatMap((reservation) =>
  ["get_reservation_details", "cancel_reservation"].flatMap((name) => [
    { type: "function_call", call_id: name, name, arguments: { reservation_id: reservation.reservation_id } },
    { type: "function_call_output", call_id: name, output: reservation },
  ]),
);
const scratch = mkdtempSync(join(tmpdir(), "surefoot-tau-"));
writeFileSync(join(scratch, "all.json"), JSON.stringify(messages));
const cancelled = await besideReplay(audit(join(scratch, "all.json"))[0]);
rmSync(scratch, { recursive: true });
const wrong = cancelled.filter(contradicts);
console.log(`\nReading and then cancelling each of the airline's ${cancelled.length} reservations:`);
console.log(
  `  wrongly broken: ${wrong.filter(has("broken")).length}, wrongly kept: ${wrong.filter(has("kept")).length}`,
);
for (const { args, verdict } of wrong) console.log(`    ${args.reservation_id} is ${verdict}`);
