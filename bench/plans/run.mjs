// How close a plan runs to its critical path, and how checking and running grow with its length.
// Usage: node bench/plans/run.mjs [path] [growth] [cold]
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { agent } from "../../dist/agent.js";
import { Toolbox } from "../../dist/core/toolbox.js";
import { checkPlan } from "../../dist/languages/plan/check.js";
import { plan } from "../../dist/strategies/plan/index.js";
import { SHAPES, step, TOOLS } from "./plans.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function medianOf(times, measure) {
  const values = [];
  for (let n = 0; n < times; n++) values.push(await measure());
  return median(values);
}

async function timed(work) {
  const [started, before] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(before);
  return { wall: performance.now() - started, cpu: (user + system) / 1000 };
}

async function runToEnd(text, tools) {
  const { status, summary } = await agent({ tools, strategy: plan({ text }) }).run("Measure");
  if (status !== "done") throw new Error(summary);
}

/** Twelve chains of uneven reads, a write that waits for them all, and a loop of reads: 49 calls. */
async function criticalPath() {
  const input = { type: "object", properties: { ms: { type: "number" }, on: {} } };
  const run = ({ ms }) => sleep(ms, null);
  const tools = [
    { name: "read", effect: "read", input, run },
    { name: "write", input, run },
  ];
  const chains = Array.from({ length: 12 }, (_, c) => [0, 1, 2].map((n) => 50 + 50 * ((c * (n + 1) + n) % 5)));
  const link = (ms, c, n) =>
    step({ id: `r${c}_${n}`, call: `read({ ms: ${ms}, on: ${n > 0 ? `r${c}_${n - 1}` : 0} })` });
  const text = [
    ...chains.flatMap((chain, c) => chain.map((ms, n) => link(ms, c, n))),
    step({ call: "write({ ms: 100 })" }),
    step({ for: `n of [${chains.map((_, n) => n)}]`, call: "read({ ms: 200 })" }),
  ].join("\n");
  const sums = chains.map((chain) => chain.reduce((a, b) => a + b));
  const critical = Math.max(...sums) + 100 + 200;
  const inTurn = sums.reduce((a, b) => a + b) + 100 + 200 * chains.length;
  const took = await medianOf(5, async () => (await timed(() => runToEnd(text, tools))).wall);
  console.log(
    `Critical path ${critical} ms (${inTurn} ms in turn). Took ${took.toFixed(0)} ms: ${(took / critical).toFixed(3)}x.`,
  );
}

async function growth() {
  const toolbox = await Toolbox.of(TOOLS);
  const rows = {};
  for (const [name, shape] of Object.entries(SHAPES)) {
    const check = async (text) => {
      const { problems, warnings } = await checkPlan(text, toolbox);
      if (problems.length + warnings.length > 0) throw new Error(JSON.stringify([...problems, ...warnings][0]));
    };
    for (const [job, work] of Object.entries({ check, "check and run": (text) => runToEnd(text, TOOLS) })) {
      const [small, large] = [shape(1000), shape(10_000)];
      await work(small);
      const repeated = async (text, times) => {
        const { cpu } = await timed(async () => {
          for (let n = 0; n < times; n++) await work(text);
        });
        return cpu / times;
      };
      const [a, b] = [await repeated(small, 10), await repeated(large, 1)];
      rows[`${name}: ${job}`] = {
        "1,000 (CPU ms)": Math.round(a),
        "10,000": Math.round(b),
        growth: +(b / a).toFixed(1),
      };
    }
  }
  console.table(rows);
}

/** Each in a new process, as a person meets them. What a one-step check takes is the command's start. */
async function cold() {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-bench-"));
  const options = { cwd: folder, encoding: "utf8" };
  const node = (...args) => execFileSync(process.execPath, ["--import", here("cpu.mjs"), ...args], options);
  const cpu = (...args) =>
    medianOf(5, () =>
      Number(
        node(...args)
          .trim()
          .split("\n")
          .at(-1),
      ),
    );
  try {
    writeFileSync(join(folder, "short.md"), SHAPES["all reads at once"](2).split("\n").slice(0, 3).join("\n"));
    writeFileSync(join(folder, "long.md"), SHAPES["reads and writes"](1000));
    const check = (file) => cpu(here("../../dist/cli/main.js"), "check", file, "--config", here("agent.mjs"));
    const start = await check("short.md");
    const show = (what, ms) => console.log(`${what}: ${ms.toFixed(0)} ms of CPU, ${(ms / start).toFixed(2)}x.`);
    show("The command, checking one step", start);
    show("1,000 steps add", (await check("long.md")) - start);
    show(
      "markdown-it would add, to load and find the lists",
      (await cpu(here("markdown-it.mjs"), "long.md")) - (await cpu("-e", "")),
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const parts = { path: criticalPath, growth, cold };
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) await parts[name]();
