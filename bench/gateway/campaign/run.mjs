// Kills the gateway, its client and its server with SIGKILL while payments are being made. See docs/reference/gateway.md.
import { once } from "node:events";
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { session } from "surefoot";
import { sqlite } from "surefoot/sqlite";
import { BIN, configure, listen, path, scratch, start } from "../stage.mjs";
import { judge, payments, readLog } from "./judge.mjs";

const { values: flags } = parseArgs({ options: { kills: { type: "string", default: "1000" } } });
const TRANSPORTS = ["HTTP 2026", "stdio", "HTTP 2025"];
// Starting a gateway takes most of the time. On stdio, a new client starts one too.
const VICTIMS = ["server", "client", "gateway", "server", "client"];
const MOMENTS = ["before the payment", "before the reply", "after the reply", "after the reply"];
const KILLS_IN_A_RUN = Math.min(40, Math.ceil(flags.kills / TRANSPORTS.length));
const totals = {};
const count = (what, number = 1) => {
  totals[what] = (totals[what] ?? 0) + number;
};

async function stage(transport, kills) {
  const folder = scratch();
  const [bank, log, stop, orders] = ["bank.log", "payer.log", "stop", "orders"].map((name) => join(folder, name));
  const mcpServers = {
    bank: { command: process.execPath, args: [path("bench/gateway/campaign/bank.cjs"), bank, orders] },
  };
  const args = [BIN, "serve", "--plans", "--wait", "0", ...configure(folder, { mcpServers })];
  const journal = sqlite(join(folder, "runs.db"));
  let gateway = transport === "stdio" ? undefined : await listen([...args, "--port", "0"]);
  const settings = JSON.stringify({
    transport,
    args: [...args, "--id", "pay"],
    url: gateway?.url,
    run: "pay",
    log,
    stop,
  });
  const startClient = () => start([path("bench/gateway/campaign/payer.mjs"), settings], "inherit");
  let client = startClient();
  const latest = (file, key) => readLog(file).findLast((entry) => entry[key])[key];

  /** Waits, and meanwhile does what a person would with a payment in doubt: looks at the bank, and settles it. */
  async function until(isTime) {
    for (const began = Date.now(); !isTime(); await sleep(25)) {
      if (Date.now() - began > 300_000)
        throw new Error(`Stuck on ${transport}: ${JSON.stringify(readLog(log).at(-1))}`);
      const [, command, request] = /surefoot (settle|approve) pay (\S+)/.exec(readLog(log).at(-1)?.error) ?? [];
      if (!request || settled.has(request)) continue;
      if (command === "approve") {
        await session({ tools: [], journal, id: "pay" }).approve(request);
        settled.add(request);
        count("equal payments approved after a crash");
        continue;
      }
      const result = payments(readLog(bank))[payments(readLog(log)).length];
      await session({ tools: [], journal, id: "pay" }).settle(request, result ? "happened" : "not-happened", {
        result,
      });
      settled.add(request);
      count(result ? "settled as happened" : "settled as not happened");
    }
  }

  const settled = new Set();
  async function kill(victim, moment) {
    const pid = { client: client.pid, gateway: gateway ? gateway.child.pid : latest(log, "gateway") }[victim];
    const exited = { client: once(client, "exit"), gateway: gateway?.exited }[victim];
    const killed = () => readLog(bank).filter(({ killed }) => killed).length;
    const before = killed();
    writeFileSync(`${orders}.draft`, JSON.stringify({ pid, moment }));
    renameSync(`${orders}.draft`, orders);
    await until(() => killed() > before);
    await exited;
    if (victim === "client") client = startClient();
    if (victim === "gateway" && gateway) gateway = await listen([...args, "--port", new URL(gateway.url).port]);
    count(`kills of the ${victim}`);
  }

  try {
    for (let n = 0; n < kills; n++) {
      // Three more payments show that all three processes are at work again.
      const paid = payments(readLog(log)).length;
      await until(() => payments(readLog(log)).length >= paid + 3);
      await kill(VICTIMS[n % VICTIMS.length], MOMENTS[n % MOMENTS.length]);
    }
    writeFileSync(stop, "");
    await until(() => client.exitCode !== null);
  } finally {
    client.kill();
    await gateway?.stop();
    await journal.close();
  }
  for (const [what, number] of Object.entries(judge(readLog(bank), readLog(log)))) count(what, number);
  count("earlier results given again, and marked so", readLog(log).filter(({ toldTwice }) => toldTwice).length);
}

for (let left = Number(flags.kills), turn = 0; left > 0; left -= KILLS_IN_A_RUN, turn++) {
  await stage(TRANSPORTS[turn % TRANSPORTS.length], Math.min(left, KILLS_IN_A_RUN));
  console.error(`${Math.max(0, left - KILLS_IN_A_RUN)} kills are left: ${JSON.stringify(totals)}`);
}
console.log(JSON.stringify(totals, null, 2));
process.exitCode = totals.repeated + totals.falselyReported > 0 ? 1 : 0;
