// One measurement, in a process of its own: node measure.mjs JOB SIZE [sqlite]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bufferResult, JOBS } from "./jobs.mjs";

const [name, size, durable] = process.argv.slice(2);

if (name === "buffer") {
  await bufferResult(Number(size));
  console.log(process.resourceUsage().maxRSS / 1024);
} else {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-growth-"));
  const open = async (file) => (durable ? (await import("surefoot/sqlite")).sqlite(join(folder, file)) : undefined);
  // Loading modules would make the small size look dear, and so flatter the ratio.
  await JOBS[name].run(JOBS[name].size, await open("warm.db"));
  const journal = await open("timed.db");
  const start = process.cpuUsage();
  await JOBS[name].run(Number(size), journal);
  const { user, system } = process.cpuUsage(start);
  console.log((user + system) / 1000);
  rmSync(folder, { recursive: true });
}
