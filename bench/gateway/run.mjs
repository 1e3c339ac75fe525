// What the gateway costs: its start, a read's round trip beside a direct one, and memory under 50 clients.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BIN, configure, listen, official, path, scratch } from "./stage.mjs";

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const folder = scratch();
writeFileSync(join(folder, "note.txt"), "milk\n".repeat(200));
const files = official("filesystem", folder);
const READ = { name: "read_text_file", arguments: { path: join(folder, "note.txt") } };
const serve = (server) => [BIN, "serve", ...configure(scratch(), { mcpServers: { server } })];

async function connect(target, mode = "legacy") {
  const client = new Client({ name: "bench", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(
    target.url
      ? new StreamableHTTPClientTransport(new URL(target.url))
      : new StdioClientTransport({ ...target, stderr: "ignore" }),
  );
  return client;
}

/** The two take turns, so that a busy spell falls on both alike. The first third warms up. */
async function compare(title, rounds, ...pair) {
  const times = [[], []];
  for (let round = 0; round < rounds; round++) {
    for (const [side, measure] of pair.entries()) times[side].push(await measure());
  }
  const [alone, ours] = times.map((all) => median(all.slice(rounds / 3)));
  console.log(`${title}: ${ours.toFixed(2)} ms against ${alone.toFixed(2)} ms, ${(ours / alone).toFixed(1)} times`);
}

async function start() {
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "bench", version: "1" } };
  const firstOutput = (args) => async () => {
    const began = performance.now();
    const child = spawn(process.execPath, args);
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`);
    await once(child.stdout, "data");
    const took = performance.now() - began;
    child.kill();
    await once(child, "close");
    return took;
  };
  writeFileSync(join(folder, "bare.cjs"), "process.stdout.write('1'); process.stdin.resume();");
  await compare(
    "First reply, and Node's own start",
    30,
    firstOutput([join(folder, "bare.cjs")]),
    firstOutput(serve(files)),
  );
}

/** The CPU milliseconds of a process, without its children's. Only Linux tells them finely enough. */
function cpuOf(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

function cpuOfTree(pid) {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
  return children.reduce((sum, child) => sum + cpuOfTree(child), cpuOf(pid));
}

/** On a busy machine a round trip is mostly waiting for a core, while its CPU time stays much the same. */
async function compareCpu(gateway, rounds, pair) {
  const read = () => [cpuOfTree(process.pid), cpuOf(gateway)];
  const before = read();
  for (let round = 0; round < rounds; round++) for (const measure of pair) await measure();
  const [all, own] = read().map((now, at) => (now - before[at]) / rounds);
  const alone = (all - own) / 2;
  console.log(
    `  CPU of all processes: ${(alone + own).toFixed(2)} ms against ${alone.toFixed(2)} ms, ${(1 + own / alone).toFixed(1)} times`,
  );
}

async function roundTrips(title, call, clients, gateway = clients[1].transport.pid) {
  const timed = (client) => async () => {
    const began = performance.now();
    if ((await client.callTool(call)).isError) throw new Error("The read failed.");
    return performance.now() - began;
  };
  await compare(title, 1500, ...clients.map(timed));
  if (process.platform === "linux") await compareCpu(gateway, 1000, clients.map(timed));
  await Promise.all(clients.map((client) => client.close()));
}

async function reads() {
  const through = { command: process.execPath, args: serve(files) };
  await roundTrips("A file read over stdio", READ, [await connect(files), await connect(through)]);
  const everything = official("everything");
  const echo = { name: "echo", arguments: { message: "milk" } };
  await roundTrips("An echo over stdio", echo, [
    await connect(everything),
    await connect({ ...through, args: serve(everything) }),
  ]);
  const server = await listen([path("bench/gateway/subject.mjs"), "--older"]);
  const config = configure(scratch(), {
    mcpServers: { server: { url: server.url } },
    tools: { test_simple_text: { effect: "read" } },
  });
  const gateway = await listen([BIN, "serve", "--port", "0", ...config]);
  await roundTrips(
    "A short text over HTTP",
    { name: "test_simple_text" },
    [await connect(server), await connect(gateway)],
    gateway.child.pid,
  );
  await Promise.all([gateway.stop(), server.stop()]);
}

async function memory() {
  // With a small heap, memory that is kept ends the gateway, and memory that is merely not yet collected does not show.
  const gateway = await listen(["--max-old-space-size=96", ...serve(files), "--port", "0"]);
  const clients = await Promise.all(Array.from({ length: 50 }, (_, n) => connect(gateway, n % 2 ? "legacy" : "auto")));
  const megabytes = [];
  for (let round = 0; round < 8; round++) {
    await Promise.all(
      clients.map(async (client) => {
        for (let call = 0; call < 50; call++)
          if ((await client.callTool(READ)).isError) throw new Error("The read failed.");
      }),
    );
    megabytes.push(
      Math.round(execFileSync("ps", ["-o", "rss=", "-p", `${gateway.child.pid}`], { encoding: "utf8" }) / 1024),
    );
  }
  console.log(`Resident MB with 50 clients, after each 2,500 reads: ${megabytes.join(", ")}`);
  await Promise.all(clients.map((client) => client.close()));
  await gateway.stop();
}

const PARTS = { start, reads, memory };
for (const name of process.argv[2] ? process.argv.slice(2) : Object.keys(PARTS)) await PARTS[name]();
