// The runtime's own cost for a step on Node 24: node run.mjs beside the AI SDK's, or node run.mjs sqlite beside LangGraph's.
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

const isDurable = process.argv[2] === "sqlite";
const npm = (args, more) => execSync(`npm ${args}`, { cwd, stdio: ["ignore", 2, 2], env: { ...process.env, ...more } });

if (!existsSync(join(cwd, "load.mjs"))) {
  console.error("Installing the peers.");
  mkdirSync(cwd, { recursive: true });
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ private: true, dependencies: PEERS }));
  npm("install --ignore-scripts");
  npm("rebuild node");
  writeFileSync(join(cwd, "load.mjs"), "export const load = (name) => import(name);\n");
}
if (isDurable && !existsSync(join(cwd, "node_modules/better-sqlite3/build/Release/better_sqlite3.node"))) {
  console.error("Compiling LangGraph's SQLite, which takes minutes.");
  const builds = join(cwd, "node_modules/node/node_modules");
  const headers = readdirSync(builds).find((name) => existsSync(join(builds, name, "include")));
  npm("rebuild better-sqlite3", { npm_config_nodedir: join(builds, headers), npm_config_build_from_source: "true" });
}

const CASES = isDurable
  ? { sqlite: ["surefoot", "1000", "durable"], graph: ["langgraph", "1000", "durable"] }
  : {
      bare: ["bare"],
      short: ["surefoot", "50"],
      shortAi: ["ai-sdk", "50"],
      memory: ["surefoot", "1000"],
      long: ["surefoot", "10000"],
      ai: ["ai-sdk", "1000"],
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
const compare = (ours, theirs, key = "cpuMs") => row(median(ours, key), median(theirs, key));
console.table(
  isDurable
    ? {
        "CPU ms a step with SQLite, against LangGraph": compare("sqlite", "graph"),
        "bytes a step with SQLite, against LangGraph": compare("sqlite", "graph", "bytes"),
      }
    : {
        "CPU ms a step at 50 steps, against the AI SDK": compare("short", "shortAi"),
        "the same at 1,000 steps": compare("memory", "ai"),
        "at 10,000 steps, against its own at 1,000": compare("long", "memory"),
        "CPU ms that the import adds, against the AI SDK": row(added("memory"), added("ai")),
      },
);
