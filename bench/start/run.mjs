// The CPU time that the CLI takes to start, beside Node's own with an empty file: node run.mjs [ROUNDS]
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const rounds = Number(process.argv[2] ?? 15);
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const cli = here("../../dist/cli/bin.cjs");
const cwd = mkdtempSync(join(tmpdir(), "surefoot-start-"));
// Extra certificates slow Node's own start, which would flatter each ratio.
const { NODE_EXTRA_CA_CERTS, ...env } = process.env;
// The first command fills the compile cache, where Node has one.
env.XDG_CACHE_HOME = cwd;

const FILES = {
  "empty.cjs": "",
  "surefoot.yaml": `mcpServers:
  shop: { command: ${JSON.stringify(process.execPath)}, args: [${JSON.stringify(here("server.mjs"))}] }
tools:
  order: { requires: ['item !== "gold"'] }
`,
  "plan.md": `# Order milk if it is short

- [ ] Count the milk
  - id: milk
  - call: \`count({ item: "milk" })\`
- [ ] Order more
  - when: \`milk < 2\`
  - call: \`order({ item: "milk" })\`
`,
};

function start(...args) {
  const stdio = ["pipe", "pipe", "inherit", "pipe"];
  const child = spawn(process.execPath, ["--require", here("report.cjs"), ...args], { cwd, env, stdio });
  return { child, cpuMs: text(child.stdio[3]).then(Number) };
}

async function untilExit(expected, ...args) {
  const { child, cpuMs } = start(...args);
  assert.match(await text(child.stdout), expected);
  return cpuMs;
}

const clientInfo = { name: "bench", version: "1" };
const HELLO = { id: 1, method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo } };

/** Sends the messages in turn, and ends the gateway at the last reply. */
async function untilReply(expected, ...messages) {
  const { child, cpuMs } = start(cli, "serve");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let reply;
  for (const message of messages) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    if (message.id) reply = (await lines.next()).value;
  }
  child.kill("SIGUSR2");
  assert.match(reply, expected);
  return cpuMs;
}

const CASES = {
  Node: () => untilExit(/^$/, "empty.cjs"),
  runs: () => untilExit(/done/, cli, "runs"),
  check: () => untilExit(/No problems/, cli, "check", "plan.md"),
  "serve, to its first reply": () => untilReply(/serverInfo/, HELLO),
  "serve, to its list of tools": () =>
    untilReply(/order/, HELLO, { method: "notifications/initialized" }, { id: 2, method: "tools/list" }),
};

const samples = Object.fromEntries(Object.keys(CASES).map((name) => [name, []]));
try {
  for (const [name, content] of Object.entries(FILES)) writeFileSync(join(cwd, name), content);
  execFileSync(process.execPath, [cli, "run", "--plan", "plan.md", "--yes", "--quiet"], { cwd, env });
  for (let round = 0; round < rounds; round++) for (const name in CASES) samples[name].push(await CASES[name]());
} finally {
  rmSync(cwd, { recursive: true, force: true });
}

const median = (name) => samples[name].toSorted((a, b) => a - b)[rounds >> 1];
const row = (name) => ({ "CPU ms": Math.round(median(name)), ratio: +(median(name) / median("Node")).toFixed(1) });
console.log(`Node ${process.version}, median of ${rounds}`);
console.table(Object.fromEntries(Object.keys(CASES).map((name) => [name, row(name)])));
