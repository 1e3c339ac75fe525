import { rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, Connection } from "@temporalio/client";
import { until, withFleet } from "./fleet.mjs";
import { holdOf, idOf, kindOf, startOf } from "./jobs.mjs";
import { count, faultsOf, hasEnded, truthOf } from "./judge.mjs";
import { seeded } from "./record.mjs";

const WORKERS = 3;

/** What can befall the fleet. `victim` is the worker with the most runs in hand. */
const MISHAPS = {
  async kill(fleet, victim) {
    await fleet.dismiss(victim, "SIGKILL");
    await fleet.hire();
  },
  async stop(fleet, victim) {
    await fleet.dismiss(victim, "SIGTERM");
    await fleet.hire();
  },
  /** It thaws only when others have taken its runs and gone on with them, which is when it can do most harm. */
  async freeze(fleet, victim, random) {
    victim.kill("SIGSTOP");
    const taken = (run) => fleet.linesOf(run).at(-1).pid !== victim.pid;
    await until(() => fleet.runsOf(victim).every(taken), 15);
    await sleep(random(2000));
    victim.kill("SIGCONT");
  },
  postgres: ({ servers }) => servers.postgres.crash().then(servers.postgres.start),
  temporal: ({ servers }) => servers.temporal.crash().then(servers.temporal.start),
};

/** Submits the runs in one wave for each of `mishaps`, in a seeded order, and strikes while the wave is at work. */
export function onTemporal({ seed, runs, mishaps, without }) {
  const random = seeded(seed);
  const report = { mishaps: {}, runsStruck: 0, atRest: {}, runs: {}, settled: {}, faults: [] };
  return withFleet({ heartbeatSeconds: 3, concurrency: 10, waitMs: 400, without }, async (fleet) => {
    const { sender, journal, workers } = fleet;
    await Promise.all(Array.from({ length: WORKERS }, () => fleet.hire()));
    const ids = Array.from({ length: runs }, (_, n) => idOf(n));
    const [waiting, left] = [[...ids], [...mishaps]];
    const atRest = async () =>
      (await journal.list({ limit: runs })).every((head) => head.status === "paused" || hasEnded(head)) &&
      [...workers].every((worker) => fleet.runsOf(worker).length === 0);

    while (left.length > 0) {
      const wave = waiting.splice(0, Math.ceil(waiting.length / left.length));
      const [mishap] = left.splice(random(left.length), 1);
      writeFileSync(holdOf(fleet.record), "");
      // To submit a run again is harmless, which is how a sender gets over a server that is just coming back.
      const submit = (id) => until(() => sender.submit(...startOf(id)).catch(() => false));
      await Promise.all(wave.map(submit));
      const busiest = () => [...workers].sort((a, b) => fleet.runsOf(b).length - fleet.runsOf(a).length)[0];
      await until(() => [...workers].flatMap(fleet.runsOf).length >= wave.length);
      rmSync(holdOf(fleet.record));
      await sleep(300 + random(1300));
      const struck = mishap in fleet.servers ? [...workers] : [busiest()];
      report.runsStruck += struck.flatMap(fleet.runsOf).length;
      await MISHAPS[mishap](fleet, struck[0], random);
      count(report.mishaps, mishap);
      await until(atRest, 60, 500);
    }

    await until(atRest, 120, 500);
    if (workers.size !== WORKERS) report.faults.push({ kind: "a worker died by itself" });
    await Promise.all(ids.map((id) => finish(fleet, id, report)));
    if (report.faults.length === 0) report.faults.push(...(await openWorkflows(fleet, ids)));
    return report;
  });
}

/** Judges the run as the mishaps left it. Then settles its doubts truthfully, and judges its end. */
async function finish({ sender, linesOf }, id, report) {
  let shown = await sender.show(id);
  count(report.atRest, shown.reason ?? shown.status);
  for (let settled = 0; settled < 10; settled++) {
    const faults = faultsOf(shown, linesOf);
    report.faults.push(...faults);
    if (faults.length > 0) return;
    if (hasEnded(shown)) return count(report.runs, kindOf(id));
    const [pending] = shown.pending;
    if (!pending) break;
    const truth = truthOf(pending, linesOf(id));
    count(report.settled, truth);
    await sender.settle(id, pending.id, truth, { signal: AbortSignal.timeout(180_000) });
    shown = await sender.show(id);
  }
  report.faults.push({ run: id, kind: "never ended", detail: shown.reason });
}

async function openWorkflows({ servers }, ids) {
  const client = new Client({ connection: await Connection.connect({ address: servers.temporal.address }) });
  const open = new Set(ids);
  await until(
    async () => {
      for (const id of open)
        if ((await client.workflow.getHandle(id).describe()).status.name === "COMPLETED") open.delete(id);
      return open.size === 0;
    },
    60,
    1000,
  );
  await client.connection.close();
  return [...open].map((run) => ({ run, kind: "workflow not completed" }));
}
