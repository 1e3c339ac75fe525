import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { sqlite } from "../../dist/adapters/sqlite/index.js";
import { agent } from "../../dist/index.js";
import { holdOf, idOf, kindOf } from "./jobs.mjs";
import { count, faultsOf, hasEnded, truthOf } from "./judge.mjs";
import { reader, seeded } from "./record.mjs";

const AT_ONCE = 4;
const RIVALS = 3;
const VICTIM = fileURLToPath(new URL("victim.mjs", import.meta.url));

/**
 * Kills processes in the middle of their runs, has others compete for one limit, and lets a full disk stop yet others.
 * Each run is then taken to its end.
 */
export async function onSqlite({ seed, kills, contests = 0, fullDisks, smallDisk, without }) {
  const random = seeded(seed);
  const folder = mkdtempSync(join(tmpdir(), "surefoot-campaign-"));
  const report = { kills: 0, contests: 0, fullDisks: 0, runs: {}, settled: {}, faults: [] };
  try {
    const shop = open(join(folder, "journal.db"), join(folder, "record"), report, without);
    while (report.kills < kills && report.faults.length < 20) {
      // Most die at a chosen point beside an append or an effect. The others die anywhere, as inside an append.
      const how = random(4) > 0 ? { diesAt: 1 + random(60) } : { killAfterMs: random(40) };
      if ((await shop.round({ ...how, topUp: true })).killed) report.kills += 1;
    }
    for (; report.contests < contests; report.contests++) await shop.contest(`contest${report.contests}`, random);
    await shop.finish();
    for (let n = 0; n < fullDisks; n++) await fillDisk(join(folder, `record-${n}`), smallDisk, random, report);
    return report;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** `smallDisk` is a folder on a small file system, which is really filled. Without one, files get a limit of size. */
async function fillDisk(record, smallDisk, random, report) {
  const folder = mkdtempSync(join(smallDisk ?? tmpdir(), "surefoot-disk-"));
  try {
    const shop = open(join(folder, "journal.db"), record, report);
    const [room, ballast] = [(60 + random(180)) * 1024, join(folder, "ballast")];
    const { bavail, bsize } = statfsSync(folder);
    if (smallDisk && bavail * bsize > 64e6)
      throw new Error(`${smallDisk} has over 64 MB free, so it is no small disk.`);
    if (smallDisk) writeFileSync(ballast, Buffer.alloc(bavail * bsize - room));
    const { errors } = await shop.round({ topUp: true, mostBytes: smallDisk ? undefined : room, mayFail: true });
    if (errors.length === 0 || !errors.every((message) => /disk is full.*Free some space/.test(message))) {
      report.faults.push({ kind: "full disk not named", detail: String(errors) });
    }
    report.fullDisks += 1;
    rmSync(ballast, { force: true });
    await shop.finish();
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function open(path, record, report, without) {
  const journal = sqlite(path);
  const clerk = agent({ journal });
  const linesOf = reader(record);
  const ids = new Set();
  let made = 0;

  /** Judges each run as the last process left it, and settles its doubts truthfully. */
  async function inspect() {
    for (const id of ids) {
      if ((await journal.read(id)).length === 0 && linesOf(id).every(({ what }) => /own|release/.test(what))) continue;
      const shown = await clerk.show(id).catch(() => ({ id, reason: "interrupted", calls: [], events: [] }));
      const faults = faultsOf(shown, linesOf);
      // A run that lacks only its intent is carried on, to see whether the write then repeats.
      if (hasEnded(shown) || faults.some(({ kind }) => kind !== "unreported write")) ids.delete(id);
      report.faults.push(...faults);
      if (hasEnded(shown)) count(report.runs, kindOf(id));
      for (const pending of shown.pending ?? []) {
        const truth = truthOf(pending, linesOf(id));
        await clerk.settle(id, pending.id, truth, { drain: AbortSignal.abort() });
        count(report.settled, truth);
      }
    }
  }

  async function round({ topUp, ...how }) {
    await inspect();
    while (topUp && ids.size < AT_ONCE) ids.add(idOf(made++));
    return carry([...ids], how);
  }

  /** Starts several processes at once, each with one run on the same budget. The first dies, often with the lock. */
  async function contest(budget, random) {
    const rivals = Array.from({ length: RIVALS }, (_, n) => `spend-${budget}-${n}`);
    writeFileSync(holdOf(record), "");
    // The first two points come before the hold.
    const ended = rivals.map((id, n) => carry([id], { diesAt: n === 0 ? 3 + random(12) : undefined, waitMs: 20 }));
    let isWaiting = true;
    Promise.race(ended)
      .finally(() => (isWaiting = false))
      .catch(() => {});
    while (isWaiting && !rivals.every((id) => linesOf(id).length > 0)) await sleep(10);
    rmSync(holdOf(record));
    report.kills += (await Promise.all(ended)).filter(({ killed }) => killed).length;
    for (const id of rivals) ids.add(id);
    await round({});
  }

  /** Has one process carry these runs on. */
  async function carry(runs, { diesAt, killAfterMs, mostBytes, mayFail, waitMs = 2 }) {
    const orders = JSON.stringify({ path, record, ids: runs, diesAt, waitMs, without });
    const limit = mostBytes ? `ulimit -f ${mostBytes / 512};` : "";
    const command = ["-c", `${limit} exec "$@"`, "sh", process.execPath, VICTIM, orders];
    const child = spawn("sh", command, { stdio: ["ignore", "pipe", "inherit"] });
    let said = "";
    child.stdout.on("data", (text) => (said += text));
    if (killAfterMs !== undefined)
      child.stdout.once("data", () => setTimeout(() => child.kill("SIGKILL"), killAfterMs));
    const [, signal] = await once(child, "close");
    const errors = /^finished (.*)/m.exec(said)?.[1];
    if (!errors && signal !== "SIGKILL") throw new Error("A process of the campaign failed by itself.");
    if (errors && errors !== "[]" && !mayFail) report.faults.push({ kind: "error", detail: errors });
    return { killed: !errors, errors: JSON.parse(errors ?? "[]") };
  }

  async function finish() {
    for (let rounds = 0; ids.size > 0 && rounds < 6; rounds++) await round({});
    for (const run of ids) report.faults.push({ run, kind: "never ended" });
    await journal.close();
  }

  return { round, contest, finish };
}
