// Workers on real servers, which this starts for itself. It needs Linux. See docs/guides/deploy.md.
//   node bench/temporal/run.mjs [takeover] [throughput] [paused]
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { until, withFleet } from "../campaign/fleet.mjs";
import { startOf } from "../campaign/jobs.mjs";

const round = (number) => Number(number.toPrecision(3));
let made = 0;

/** Each run is the campaign's ReAct job: five replies, two reads and three writes. */
function submit({ sender }, runs, more) {
  const ids = Array.from({ length: runs }, () => `react-${made++}`);
  const limit = pLimit(8);
  return Promise.all(ids.map(startOf).map(([goal, start]) => limit(sender.submit, goal, { ...start, ...more })));
}

/** When a worker, other than `butNot`, first took or let go of each of the runs. */
async function whenAll({ linesOf }, ids, what, butNot) {
  const lineOf = (id) => linesOf(id).find((line) => line.what === what && line.pid !== butNot);
  const waiting = [...ids];
  const all = await until(() => {
    while (waiting.length > 0 && lineOf(waiting.at(-1))) waiting.pop();
    return waiting.length === 0;
  }, 1800);
  if (!all) throw new Error("Some runs were never carried on.");
  return ids.map((id) => lineOf(id).at);
}

async function usageOf(worker) {
  worker.send({});
  return (await once(worker, "message"))[0];
}

/** The CPU time of a server and of its children, living or dead. */
function cpuMsOf({ pid }) {
  let ticks = 0;
  for (const each of readdirSync("/proc").filter(Number)) {
    try {
      const fields = readFileSync(`/proc/${each}/stat`, "utf8").split(") ").at(-1).split(" ").map(Number);
      if (Number(each) === pid() || fields[1] === pid()) ticks += fields[11] + fields[12] + fields[13] + fields[14];
    } catch {
      // It ended meanwhile.
    }
  }
  return ticks * 10;
}

const BENCHMARKS = {
  /** From the signal until another worker owns each run that the victim had in hand, with the default time-out. */
  takeover: () =>
    withFleet({ heartbeatSeconds: 10, concurrency: 100, waitMs: 5000 }, async (fleet) => {
      const rows = {};
      for (const [name, signal] of Object.entries({ killed: "SIGKILL", frozen: "SIGSTOP", stopped: "SIGTERM" })) {
        const seconds = [];
        for (let n = 0; n < 3; n++) {
          const victim = await fleet.hire();
          const ids = await submit(fleet, 10);
          await whenAll(fleet, ids, "own");
          const [heir] = await Promise.all([fleet.hire(), sleep(2500 + n * 700)]);
          const [inHand, struck] = [fleet.runsOf(victim), Date.now()];
          victim.kill(signal);
          for (const at of await whenAll(fleet, inHand, "own", victim.pid)) seconds.push((at - struck) / 1000);
          await whenAll(fleet, inHand, "release", victim.pid);
          await Promise.all([fleet.dismiss(victim, "SIGKILL"), fleet.dismiss(heir, "SIGTERM")]);
        }
        seconds.sort((a, b) => a - b);
        const [median, most] = [seconds[seconds.length >> 1], seconds.at(-1)];
        rows[name] = {
          runs: seconds.length,
          "median s": round(median),
          "most s": round(most),
          "time-outs": round(most / 10),
        };
      }
      return rows;
    }),

  /** A run waits 8 s for its tools, and a worker has 10 in hand, so one worker can do 1.25 a second at best. */
  throughput: () =>
    withFleet({ heartbeatSeconds: 10, concurrency: 10, waitMs: 2000 }, async (fleet) => {
      const rows = {};
      for (const workers of [1, 2, 3]) {
        await fleet.hire();
        await whenAll(fleet, await submit(fleet, 10 * workers), "release");
        const cpu = async () => [
          (await Promise.all([...fleet.workers].map(usageOf))).reduce((sum, { cpuMs }) => sum + cpuMs, 0),
          cpuMsOf(fleet.servers.temporal),
          cpuMsOf(fleet.servers.postgres),
        ];
        const [runs, before, started] = [50 * workers, await cpu(), Date.now()];
        const ended = Math.max(...(await whenAll(fleet, await submit(fleet, runs), "release")));
        const [worker, temporal, postgres] = (await cpu()).map((ms, n) => round((ms - before[n]) / runs));
        const rate = round((runs * 1000) / (ended - started));
        rows[workers] = { "runs a second": rate, "CPU ms a run: worker": worker, temporal, postgres };
      }
      if ((await fleet.journal.list({ status: "done", limit: 1e6 })).length !== 360)
        throw new Error("Some runs failed.");
      return rows;
    }),

  /** One worker takes each run to its first write, where it pauses for approval. */
  paused: () =>
    withFleet({ heartbeatSeconds: 10, concurrency: 20, waitMs: 0 }, async (fleet) => {
      const [rows, worker] = [{}, await fleet.hire()];
      for (let thousands = 1; thousands <= 10; thousands++) {
        await whenAll(fleet, await submit(fleet, 1000, { askBeforeWrites: true }), "release");
        await sleep(2000);
        const { heapUsed, rss } = await usageOf(worker);
        const paused = (await fleet.journal.list({ status: "paused", limit: 1e6 })).length;
        rows[paused] = { "heap MB": round(heapUsed / 1e6), "resident MB": round(rss / 1e6) };
        console.error(paused, rows[paused]);
      }
      return rows;
    }),
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS)) {
  if (!Object.hasOwn(BENCHMARKS, name)) throw new Error(`Choose among: ${Object.keys(BENCHMARKS).join(", ")}.`);
  console.log(name);
  console.table(await BENCHMARKS[name]());
}
