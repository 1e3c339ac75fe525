// One measurement, in a process of its own: node measure.mjs ARM STEPS [durable]
import assert from "node:assert/strict";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ARMS } from "./arms.mjs";

const [name, steps, durable] = process.argv.slice(2);
const arm = ARMS[name];
const { load } = await import(pathToFileURL("load.mjs").href);

const cpuMsSince = (start) => Object.values(process.cpuUsage(start)).reduce((sum, part) => sum + part) / 1000;

const before = process.cpuUsage();
const { z } = await load("zod");
const modules = {};
for (const one of [...arm.modules, ...(durable ? arm.durable : [])]) {
  Object.assign(modules, await (name === "surefoot" ? import(one) : load(one)));
}
const result = { importMs: cpuMsSince(before) };

async function cpuMsPerStep(count, file) {
  let asked = 0;
  let sum = 0;
  const job = {
    steps: count,
    about: "Square a number",
    schema: z.object({ n: z.number() }),
    answer: "Squared.",
    next: () => (asked++ < count ? asked : 0),
    async run({ n }) {
      sum += n;
      return `${n * n}`;
    },
  };
  const work = arm.prepare(modules, job, file);
  const start = process.cpuUsage();
  const answer = await work();
  const cpuMs = cpuMsSince(start);
  assert.deepEqual([answer, sum], [job.answer, (count * (count + 1)) / 2]);
  return cpuMs / count;
}

if (arm.prepare) {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-step-"));
  await cpuMsPerStep(20, durable && join(folder, "warm.db"));
  result.cpuMs = await cpuMsPerStep(Number(steps), durable && join(folder, "timed.db"));
  if (durable) {
    // Counted in pages, which takes in what is still in the write-ahead log. A second SQLite must not share the file.
    cpSync(folder, `${folder}-size`, { recursive: true });
    const database = new (await import("node:sqlite")).DatabaseSync(join(`${folder}-size`, "timed.db"));
    const pragma = (key) => database.prepare(`PRAGMA ${key}`).get()[key];
    result.bytes = (pragma("page_count") * pragma("page_size")) / Number(steps);
  }
  for (const path of [folder, `${folder}-size`]) rmSync(path, { recursive: true, force: true });
}
console.log(JSON.stringify(result));
