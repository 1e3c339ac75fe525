// Runs each runaway program at the default limits, in a process of its own with a 512 MB heap.
//   node bench/interpreter/limits.mjs
// Needs `npm run build`. Exits 1 if one ends in any other way than `limit`.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { RUNAWAYS } from "./runaways.mjs";

async function runOne(text) {
  const { agent, program } = await import("../../dist/index.js");
  const tools = [{ name: "get", effect: "read", run: () => 0 }];
  const { reason } = await agent({ tools, strategy: program({ text }) }).run("Run away.");
  const { user, system } = process.cpuUsage();
  console.log(JSON.stringify({ reason, seconds: (user + system) / 1e6, mb: process.resourceUsage().maxRSS / 1024 }));
}

function runAll() {
  const times = [];
  for (const text of RUNAWAYS) {
    const args = ["--max-old-space-size=512", fileURLToPath(import.meta.url), text];
    const { stdout } = spawnSync(process.execPath, args, { encoding: "utf8", timeout: 300_000 });
    const { reason = "crash", seconds = 0, mb = 0 } = JSON.parse(stdout || "{}");
    console.log(`${reason}\t${seconds.toFixed(1)} s\t${mb.toFixed(0)} MB\t${text.slice(-100)}`);
    if (reason === "limit") times.push(seconds);
    else process.exitCode = 1;
  }
  times.sort((a, b) => a - b);
  const spread = `median ${times[times.length >> 1].toFixed(1)} s, most ${times.at(-1).toFixed(1)} s`;
  console.log(`${times.length} of ${RUNAWAYS.length} ended with limit. CPU time: ${spread}`);
}

if (process.argv[2]) await runOne(process.argv[2]);
else runAll();
