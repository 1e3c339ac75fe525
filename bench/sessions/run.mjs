// Runs each sample of docs/guides/sessions.md against the real framework.   node bench/sessions/run.mjs
// Needs `npm run build`. The frameworks are installed into .cache/, apart from the package.
import { execSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PEERS = {
  "@langchain/core": "1.5.1",
  "@langchain/langgraph": "1.7.5",
  "@mastra/core": "1.85.0",
  "@openai/agents": "0.20.0",
  langchain: "1.6.7",
  // Mastra needs Node 22 or later.
  node: "24.24.0",
  zod: "4.6.7",
};
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const cwd = here("../../.cache/sessions");

if (!existsSync(join(cwd, "load.mjs"))) {
  console.error("Installing the frameworks.");
  mkdirSync(cwd, { recursive: true });
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ private: true, dependencies: PEERS }));
  execSync("npm install --ignore-scripts --loglevel error && npm rebuild node", { cwd, stdio: ["ignore", 2, 2] });
  writeFileSync(join(cwd, "load.mjs"), "export const load = (name) => import(name);\n");
}

const page = readFileSync(here("../../docs/guides/sessions.md"), "utf8");
const samples = [...page.matchAll(/^## (.+)\n+```js\n([^`]+)```/gm)];
if (samples.length !== 3) throw new Error(`docs/guides/sessions.md has ${samples.length} samples, and not three.`);
// Nothing of this machine's environment gets in, so no framework finds a key or sends a trace.
const env = { OPENAI_AGENTS_DISABLE_TRACING: "1", MASTRA_TELEMETRY_DISABLED: "1", MASTRA_OFFLINE: "1" };

for (const [, framework, code] of samples) {
  writeFileSync(join(cwd, "sample.mjs"), code);
  for (const decision of ["approve", "deny"]) {
    const args = [here("try.mjs"), framework, decision];
    const { status } = spawnSync(join(cwd, "node_modules/node/bin/node"), args, {
      env,
      stdio: "inherit",
      timeout: 120_000,
    });
    console.log(`${framework}, ${decision}: ${status === 0 ? "as documented" : "FAILED"}`);
    if (status !== 0) process.exitCode = 1;
  }
}
