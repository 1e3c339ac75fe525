// Runs the official MCP conformance suite on one server, directly and through the gateway. See docs/reference/gateway.md.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BIN, configure, listen, path, peer, scratch } from "./stage.mjs";

const SUITE = "node_modules/@modelcontextprotocol/conformance/dist/index.js";

/** For each scenario, its checks that did not pass. */
function runSuite(url, version) {
  const folder = scratch();
  const args = ["server", "--url", url, "--suite", "all", "--spec-version", version, "-o", folder];
  spawnSync(peer("node_modules/node/bin/node"), [peer(SUITE), ...args], { stdio: "ignore" });
  return new Map(
    readdirSync(folder).map((name) => [
      name.replace(/^server-|-\d{4}-\d\d-\d\dT.*/g, ""),
      JSON.parse(readFileSync(join(folder, name, "checks.json"), "utf8")).filter(({ status }) =>
        /FAILURE|WARNING/.test(status),
      ),
    ]),
  );
}

const passes = (checks) => checks?.every(({ status }) => status !== "FAILURE");

for (const [version, ...flags] of [["2025-11-25", "--older"], ["2026-07-28"]]) {
  const server = await listen([path("bench/gateway/subject.mjs"), ...flags]);
  const config = configure(scratch(), { mcpServers: { subject: { url: server.url } } });
  const gateway = await listen([BIN, "serve", "--port", "0", ...config]);
  const [direct, through] = [server, gateway].map(({ url }) => runSuite(url, version));
  await gateway.stop();
  await server.stop();
  const passed = [...direct.keys()].filter((name) => passes(direct.get(name)));
  const kept = passed.filter((name) => passes(through.get(name)));
  console.log(
    `${version}: ${direct.size} scenarios, ${passed.length} pass directly, ${kept.length} of those through the gateway`,
  );
  for (const [name, checks] of [...direct].filter(([name]) => !passed.includes(name))) {
    console.log(`  fails directly: ${name}: ${checks[0].errorMessage}`);
  }
  for (const name of passed) {
    const fresh = (through.get(name) ?? []).filter(({ id }) => !direct.get(name).some((check) => check.id === id));
    for (const { id, status, errorMessage } of fresh) console.log(`  ${status} ${name} ${id}: ${errorMessage}`);
  }
  if (kept.length < passed.length || passed.length === 0) process.exitCode = 1;
}
