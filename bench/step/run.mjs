// The runtime's own cost for a step, beside the AI SDK's and LangGraph's, on Node 24.
import { execFileSync, execSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROUNDS = 7;
const PEERS = {
  ai: "7.1.5",
  langchain: "1.6.7",
  "@langchain/core": "1.5.1",
  "@langchain/langgraph": "1.7.5",
  "@langchain/langgraph-checkpoint-sqlite": "1.0.4",
  zod: "4.6.7",
  node: "24.24.0",
};
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const cwd = here("../../.cache/step");

if (!existsSync(join(cwd, "load.mjs"))) {
  console.error("Installing the peers. LangGraph's SQLite is compiled, which takes minutes.");
  mkdirSync(cwd, { recursive: true });
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ private: true, dependencies: PEERS }));
  const npm = (args, more) =>
    execSync(`npm ${args}`, { cwd, stdio: ["ignore", 2, 2], env: { ...process.env, ...more } });
  npm("install --ignore-scripts");
  npm("rebuild node");
  const builds = join(cwd, "node_modules/node/node_modules");
  const headers = readdirSync(builds).find((name) => existsSync(join(builds, name, "include")));
  npm("rebuild better-sqlite3", { npm_config_nodedir: join(builds, headers), npm_config_build_from_source: "true" });
  writeFileSync(join(cwd, "load.mjs"), "export const load = (name) => import(name);\n");
}

const CASES = {
  bare: ["bare"],
  short: ["surefoot", "50"],
  shortAi: ["ai-sdk", "50"],
  memory: ["surefoot", "1000"],
  long: ["surefoot", "10000"],
  ai: ["ai-sdk", "1000"],
  sqlite: ["surefoot", "1000", "durable"],
  graph: ["langgraph", "1000", "durable"],
};
const samples = Object.fromEntries(Object.keys(CASES).map((name) => [name, []]));
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, args] of Object.entries(CASES)) {
    // An empty environment, so that no peer finds a tracing service to report to.
    const out = execFileSync(join(cwd, "node_modules/node/bin/node"), ["--no-warnings", here("measure.mjs"), ...args], {
      cwd,
      env: {},
    });
    samples[name].push(JSON.parse(out));
  }
}

const median = (name, key) => samples[name].map((one) => one[key]).sort((a, b) => a - b)[ROUNDS >> 1];
const added = (name) => median(name, "importMs") - median("bare", "importMs");
const row = (ours, theirs) => ({
  surefoot: +ours.toPrecision(3),
  against: +theirs.toPrecision(3),
  ratio: +(ours / theirs).toFixed(3),
});
console.table({
  "CPU ms a step at 50 steps, against the AI SDK": row(median("short", "cpuMs"), median("shortAi", "cpuMs")),
  "the same at 1,000 steps": row(median("memory", "cpuMs"), median("ai", "cpuMs")),
  "at 10,000 steps, against its own at 1,000": row(median("long", "cpuMs"), median("memory", "cpuMs")),
  "CPU ms a step with SQLite, against LangGraph": row(median("sqlite", "cpuMs"), median("graph", "cpuMs")),
  "bytes a step with SQLite, against LangGraph": row(median("sqlite", "bytes"), median("graph", "bytes")),
  "ms that the import adds, against the AI SDK": row(added("memory"), added("ai")),
});
