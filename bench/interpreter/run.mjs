// Filters, maps and sums records in Surefoot's interpreter, with sources tracked, and in two others from npm.
//   node bench/interpreter/run.mjs [--runs 5] [--sizes 100000,300000,1000000]
// Needs `npm run build`. Each figure is the median CPU time of fresh processes, from the program's text to its result.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const PEERS = fileURLToPath(new URL("../../.cache/interpreter", import.meta.url));
const MEASURE = fileURLToPath(new URL("measure.mjs", import.meta.url));
const VERSIONS = { sval: "0.6.12", "@nyariv/sandboxjs": "0.9.7" };

const { values: flags } = parseArgs({
  options: { runs: { type: "string", default: "5" }, sizes: { type: "string", default: "100000,300000,1000000" } },
});
const sizes = flags.sizes.split(",").map(Number);

if (!Object.keys(VERSIONS).every((name) => existsSync(`${PEERS}/node_modules/${name}`))) {
  mkdirSync(PEERS, { recursive: true });
  const wanted = Object.entries(VERSIONS).map(([name, version]) => `${name}@${version}`);
  execFileSync("npm", ["install", "--silent", "--ignore-scripts", "--prefix", PEERS, ...wanted], { stdio: "inherit" });
}

/** The engines take turns, so that a busy spell falls on all alike. */
function medians(engines, size) {
  const times = engines.map(() => []);
  for (let run = 0; run < Number(flags.runs); run++) {
    for (const [n, engine] of engines.entries()) {
      times[n].push(
        Number(execFileSync(process.execPath, ["--expose-gc", MEASURE, engine, size, PEERS], { encoding: "utf8" })),
      );
    }
  }
  return times.map((all) => all.sort((a, b) => a - b)[all.length >> 1]);
}

console.log(`Node ${process.version}, ${cpus().length} cores, ${cpus()[0].model}`);
for (const [n, size] of sizes.entries()) {
  const peers = n === 0 ? Object.keys(VERSIONS) : [];
  const [ours, ...theirs] = medians(["surefoot", ...peers], size);
  console.log(`${size} records: surefoot ${ours.toFixed(0)} ms, ${((ours * 1000) / size).toFixed(2)} µs a record`);
  for (const [k, peer] of peers.entries()) {
    console.log(
      `  ${peer} ${VERSIONS[peer]}: ${theirs[k].toFixed(0)} ms, ${(theirs[k] / ours).toFixed(1)} times as long`,
    );
  }
}
