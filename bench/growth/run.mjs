// What ten times the size costs, and the memory that a large result takes: node run.mjs [ROUNDS] [sqlite]
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { JOBS } from "./jobs.mjs";

const rounds = Number(process.argv[2] ?? 5);
const journal = process.argv.slice(3);
const script = fileURLToPath(new URL("measure.mjs", import.meta.url));

function median(...args) {
  const samples = Array.from({ length: rounds }, () => Number(execFileSync(process.execPath, [script, ...args])));
  return Math.round(samples.sort((a, b) => a - b)[rounds >> 1]);
}

const rows = {};
for (const [name, { size }] of Object.entries(JOBS)) {
  const [small, large] = [size, size * 10].map((count) => median(name, String(count), ...journal));
  rows[name] = {
    size,
    "CPU ms": small,
    "at 10 times": large,
    ratio: +(large / small).toFixed(1),
  };
}
console.table(rows);
console.log(
  `Peak memory: ${median("buffer", "10000000")} MB with a result of 10 MB, ${median("buffer", "10")} MB without.`,
);
