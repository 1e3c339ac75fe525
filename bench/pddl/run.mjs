// `surefoot pddl solve` beside Fast Downward's lama-first, each as a whole process, in turns.
//   node bench/pddl/run.mjs FOLDER [--runs 3] [--seconds 60] [--only TEXT] [--json]
// `--seconds` is CPU time, so other work on the machine changes little.
// FOLDER holds index.jsonl, with a "domainFile" and a "problemFile" on each line. Needs python3 and `npm run build`.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { parseDomain, parseProblem, validate } from "../../dist/languages/pddl/index.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const VENV = join(ROOT, ".cache/pddl/venv");
const PYTHON = join(VENV, "bin/python");
const PEER = "up-fast-downward==1.0.0";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: "string", default: "3" },
    seconds: { type: "string", default: "60" },
    only: { type: "string", default: "" },
    json: { type: "boolean" },
  },
});
if (positionals.length !== 1) {
  console.error("Usage: node bench/pddl/run.mjs FOLDER [--runs 3] [--seconds 60] [--only TEXT] [--json]");
  process.exit(2);
}
const folder = resolve(positionals[0]);
const text = (...path) => readFileSync(join(...path), "utf8");
const output = (file, args, options) => execFileSync(file, args, { encoding: "utf8", ...options }).trim();

function installPeer() {
  if (!existsSync(PYTHON)) output("python3", ["-m", "venv", VENV]);
  output(PYTHON, ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps", PEER]);
  const packages = output(PYTHON, ["-c", "import sysconfig; print(sysconfig.get_path('platlib'))"]);
  return join(packages, "up_fast_downward/downward/fast-downward.py");
}

const seconds = Number(flags.seconds);

// Node can neither limit nor tell the CPU time of a child and its children. Python can. The system may enforce a limit
// somewhat early, so it is set higher, and a plan that comes late does not count.
const TIMER = `
import json, os, resource, subprocess, sys, time
resource.setrlimit(resource.RLIMIT_CPU, (${Math.ceil(seconds * 1.2)},) * 2)
started = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
usage = os.wait4(child.pid, 0)[2]
print(json.dumps({"cpu": usage.ru_utime + usage.ru_stime, "wall": time.perf_counter() - started}))`;

// Extra certificates slow Node's start-up, and the peer should have its bytecode cached.
const { NODE_EXTRA_CA_CERTS, PYTHONDONTWRITEBYTECODE, ...env } = process.env;
const peer = installPeer();
const surefoot = join(ROOT, JSON.parse(text(ROOT, "package.json")).bin.surefoot);
const PLANNERS = {
  surefoot: [process.execPath, surefoot, "pddl", "solve", "--seconds", "86400", "--output", "plan"],
  peer: [PYTHON, peer, "--alias", "lama-first", "--plan-file", "plan"],
};

/** One run's times, and the cost of its plan if that is valid and came in time. */
function measure(command, files, problem) {
  const cwd = mkdtempSync(join(tmpdir(), "surefoot-bench-"));
  try {
    const times = JSON.parse(output(PYTHON, ["-c", TIMER, ...command, ...files], { cwd, env }));
    const verdict = existsSync(join(cwd, "plan")) ? validate(problem, text(cwd, "plan")) : undefined;
    return { ...times, cost: verdict?.valid && times.cpu <= seconds ? verdict.cost : null };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const geometricMean = (numbers) => Math.exp(numbers.reduce((sum, one) => sum + Math.log(one), 0) / numbers.length);

function compare({ domainFile, problemFile }) {
  const files = [join(folder, domainFile), join(folder, problemFile)];
  const problem = parseProblem(text(files[1]), parseDomain(text(files[0])));
  const runs = Array.from({ length: Number(flags.runs) }, () => ({
    surefoot: measure(PLANNERS.surefoot, files, problem),
    peer: measure(PLANNERS.peer, files, problem),
  }));
  const row = { problemFile };
  for (const name in PLANNERS) {
    const [cpu, wall] = ["cpu", "wall"].map((clock) => median(runs.map((run) => run[name][clock])));
    row[name] = { cpu, wall, cost: runs.some((run) => run[name].cost === null) ? null : runs[0][name].cost };
  }
  const shown = ({ cpu, cost }) => `${cpu.toFixed(2).padStart(6)} s, cost ${String(cost ?? "-").padEnd(5)}`;
  const ratio = (row.peer.cpu / row.surefoot.cpu).toFixed(1).padStart(5);
  console.error(`${problemFile.padEnd(48)}${shown(row.surefoot)} lama-first ${shown(row.peer)}${ratio}x`);
  return row;
}

const rows = text(folder, "index.jsonl")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .filter(({ problemFile }) => problemFile.includes(flags.only))
  .map(compare);
const solvedBy = (name) => rows.filter((row) => row[name].cost !== null);
const both = solvedBy("surefoot").filter((row) => row.peer.cost !== null);
const total = (name) => both.reduce((sum, row) => sum + row[name].cpu, 0);
const summary = {
  machine: `${cpus().length} cores, ${cpus()[0].model}, Node ${process.version}`,
  problems: rows.length,
  solved: solvedBy("surefoot").length,
  peerSolved: solvedBy("peer").length,
  cpuSpeedup: geometricMean(both.map((row) => row.peer.cpu / row.surefoot.cpu)),
  wallSpeedup: geometricMean(both.map((row) => row.peer.wall / row.surefoot.wall)),
  costRatio: geometricMean(both.map((row) => (row.surefoot.cost || 1) / (row.peer.cost || 1))),
};
console.log(
  flags.json
    ? JSON.stringify({ ...summary, rows })
    : `${summary.machine}; median of ${flags.runs}
Solved: Surefoot ${summary.solved}, lama-first ${summary.peerSolved}, of ${rows.length}. Over the ${both.length} that both solved:
  faster by geometric mean: ${summary.cpuSpeedup.toFixed(2)}x in CPU time, ${summary.wallSpeedup.toFixed(2)}x in wall time
  CPU time in all: ${total("surefoot").toFixed(1)} s against ${total("peer").toFixed(1)} s
  plan cost, Surefoot / lama-first, by geometric mean: ${summary.costRatio.toFixed(2)}`,
);
process.exitCode = summary.solved < summary.peerSolved ? 1 : 0;
