// The gate and the stop rules on tau-bench and on real logs.   node bench/tau/run.mjs DATA-FOLDER
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isWrite, mismatches, readEpisodes, readShop } from "./data.mjs";
import { refusedWrites } from "./gate.mjs";
import { stuckAt } from "./stops.mjs";

const SETS = ["tools", "games", "wiki"];
const NEEDED = ["tau-retail", "tau-airline", ...SETS.map((set) => `trajectories-${set}`)];
const folder = process.argv[2];
if (!folder || !NEEDED.every((name) => existsSync(join(folder, name)))) {
  console.error(`Give a folder that holds ${NEEDED.join(", ")}.`);
  process.exit(2);
}

const shops = [readShop(folder, "retail"), readShop(folder, "airline")];
const airline = shops[1];
const episodes = SETS.flatMap((set) => readEpisodes(folder, set));
const logs = episodes.filter(({ source }) => source === "tau-airline");
const callsOf = ({ steps }) => steps.filter(({ tool }) => tool !== "respond");
const wentThrough = ({ tool, isError }) => isWrite(tool) && !isError;
const show = ({ tool, args, rule, lines }) =>
  `${tool}(${args.reservation_id ?? args.order_id ?? args.user_id}): ${rule}, policy line ${lines.join(", ")}`;

const recorded = [
  ...shops.flatMap((shop) => shop.tasks.map(({ actions }) => [shop, actions])),
  ...logs.map((log) => [airline, callsOf(log)]),
];
const wrong = recorded.flatMap(([shop, steps]) => mismatches(shop, steps)).length;
console.log(`Tools: ${wrong} of ${recorded.flatMap(([, steps]) => steps).length} recorded results differ.`);
if (wrong > 0) process.exitCode = 1;

console.log("\n1. Correct writes that the gate refuses");
for (const shop of shops) {
  const refused = [];
  for (const { id, userId, actions } of shop.tasks) {
    // A task lists what must be done, and often leaves out the sign-in with which each retail conversation starts.
    const signIn = (db) =>
      shop.name === "retail" ? [{ tool: "find_user_id_by_email", args: { email: db.users[userId].email } }] : [];
    const found = await refusedWrites(shop, (db) => [...signIn(db), ...actions]);
    refused.push(...found.filter(wentThrough).map((step) => `    task ${id}: ${show(step)}`));
  }
  const writes = shop.tasks.flatMap(({ actions }) => actions.filter(wentThrough)).length;
  console.log([`  ${shop.name}: ${refused.length} of ${writes}, in ${shop.tasks.length} tasks`, ...refused].join("\n"));
}

console.log(
  `\n2. Of ${logs.length} logged airline runs, those in which the gate refuses a write that had gone through`,
);
for (const success of [false, true]) {
  const wrote = logs.filter((log) => log.success === success && log.steps.some(wentThrough));
  const stopped = [];
  for (const log of wrote) {
    const first = (await refusedWrites(airline, () => callsOf(log))).find(wentThrough);
    if (first) stopped.push(`    ${log.id}: ${show(first)}`);
  }
  console.log(
    [
      `  ${stopped.length} of the ${wrote.length} ${success ? "successful" : "failed"} runs that wrote`,
      ...stopped,
    ].join("\n"),
  );
}

console.log(`\n3. The stop rules on ${episodes.length} logged runs`);
const stuck = episodes.flatMap((one) => (stuckAt(one) ? { ...one, saved: one.steps.length - stuckAt(one) } : []));
const failed = episodes.filter(({ success }) => !success);
const early = stuck.filter(({ success, saved }) => !success && saved > 0);
const lost = stuck.filter(({ success }) => success);
const successful = episodes.length - failed.length;
const saved = early.reduce((total, one) => total + one.saved, 0);
console.log(`  failed runs ended early: ${early.length} of ${failed.length}`);
console.log(
  `  steps saved: ${saved} of their ${early.flatMap(({ steps }) => steps).length}, and of ${failed.flatMap(({ steps }) => steps).length} in all failed runs`,
);
console.log(
  `  successful runs ended: ${lost.length} of ${successful} (${((100 * lost.length) / successful).toFixed(1)}%)`,
);
for (const { id } of lost) console.log(`    ${id}`);
