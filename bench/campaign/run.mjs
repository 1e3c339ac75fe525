// The long campaign. It prints a report, and exits 1 if that holds any fault. See docs/guides/deploy.md.
//   node bench/campaign/run.mjs sqlite   [--seed N] [--kills 1000] [--small-disk FOLDER] [--without intent|locks]
//   node bench/campaign/run.mjs temporal [--seed N] [--runs 500] [--without fence|locks]
import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string", default: "1" },
    kills: { type: "string", default: "1000" },
    runs: { type: "string", default: "500" },
    "small-disk": { type: "string" },
    without: { type: "string" },
  },
});
const { seed, without } = values;
const [kills, runs] = [Number(values.kills), Number(values.runs)];

const CAMPAIGNS = {
  async sqlite() {
    const { onSqlite } = await import("./on-sqlite.mjs");
    const [contests, fullDisks] = [Math.ceil(kills / 10), Math.ceil(kills / 40)];
    return onSqlite({ seed, kills, contests, fullDisks, smallDisk: values["small-disk"], without });
  },
  async temporal() {
    const { onTemporal } = await import("./on-temporal.mjs");
    const cycle = ["freeze", "kill", "postgres", "temporal", "stop", "freeze", "kill", "freeze", "kill"];
    const mishaps = Array.from({ length: Math.ceil(runs / 20) }, (_, n) => cycle[n % cycle.length]);
    return onTemporal({ seed, runs, mishaps, without });
  },
};

const [name] = positionals;
const safeguards = { sqlite: ["intent", "locks"], temporal: ["fence", "locks"] }[name];
if (!safeguards?.includes(without ?? "locks") || !(kills > 0 && runs > 0)) {
  console.error(
    "Usage: run.mjs sqlite [--kills N] [--without intent|locks] | temporal [--runs N] [--without fence|locks]",
  );
  process.exit(2);
}
const report = await CAMPAIGNS[name]();
console.log(JSON.stringify(report, null, 2));
process.exitCode = report.faults.length > 0 ? 1 : 0;
