// Real servers of its own and worker processes, for the campaign and the benchmark.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";
import { postgres } from "../../dist/adapters/postgres/index.js";
import { temporal } from "../../dist/adapters/temporal/index.js";
import { postgresServer, temporalServer } from "../../scripts/servers.mjs";
import { reader } from "./record.mjs";

let bundle;

/** Gives `work` a fleet with no workers yet, and takes everything down after it. */
export async function withFleet({ heartbeatSeconds, ...orders }, work) {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-fleet-"));
  const [record, codePath, log] = ["record", "workflow.js", "workers.log"].map((name) => join(folder, name));
  const workflowsPath = fileURLToPath(new URL("../../dist/adapters/temporal/workflow.js", import.meta.url));
  bundle ??= await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger("ERROR") });
  writeFileSync(codePath, bundle.code);
  const workers = new Set();
  const servers = {};
  let journal;
  let sender;

  async function hire(changes) {
    const [url, address] = [servers.postgres.address, servers.temporal.address];
    const all = JSON.stringify({ url, address, record, codePath, heartbeatSeconds, ...orders, ...changes });
    const output = openSync(log, "a");
    const options = { stdio: ["ignore", output, output, "ipc"], execArgv: ["--expose-gc"] };
    const child = fork(new URL("hand.mjs", import.meta.url), [all], options);
    workers.add(child);
    child.once("exit", () => workers.delete(child));
    await Promise.race([once(child, "message"), once(child, "exit")]);
    if (!workers.has(child)) throw new Error(`A worker did not start:\n${readFileSync(log, "utf8").slice(-2000)}`);
    return child;
  }

  async function dismiss(child, signal) {
    if (!workers.has(child)) return;
    child.kill(signal);
    await once(child, "exit");
  }

  const linesOf = reader(record);
  /** The runs that a worker has in hand. */
  function runsOf({ pid }) {
    const runs = new Set();
    for (const line of linesOf())
      if (line.pid === pid) line.what === "release" ? runs.delete(line.run) : runs.add(line.run);
    return [...runs];
  }

  try {
    servers.postgres = await postgresServer(folder);
    servers.temporal = await temporalServer(folder);
    journal = postgres(servers.postgres.address);
    sender = await temporal({ address: servers.temporal.address, journal, heartbeatSeconds });
    return await work({ record, servers, workers, journal, sender, hire, dismiss, linesOf, runsOf });
  } finally {
    await Promise.all([...workers].map((child) => dismiss(child, "SIGKILL")));
    await Promise.all([sender?.close(), journal?.close()]);
    await Promise.all(Object.values(servers).map((server) => server.stop()));
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Gives what `test` gives once that is true, or nothing after `seconds`. */
export async function until(test, seconds = 120, everyMs = 100) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(everyMs)) {
    const result = await test();
    if (result) return result;
  }
}
