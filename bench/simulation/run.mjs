// The long simulation. It prints a report, and exits 1 if the judge objects to anything. See docs/concepts/promises.md.
//   node bench/simulation/run.mjs [--scenarios 100000] [--seed 1] [--examples 1] [--strategy NAME] [--json]
//   node bench/simulation/run.mjs --replay 'SCENARIO'...
// It tests the source, or with --package FOLDER a built release. --without NAME switches a safeguard off, and stops at
// the first objection under its promise. SIGTERM ends a run early, with a report of the scenarios so far.
import { parseArgs } from "node:util";
import { startVirtualTime } from "../../test/simulation/clock.mjs";
import { judge } from "../../test/simulation/judge.mjs";
import { play } from "../../test/simulation/play.mjs";
import { loadPackage, loadSource } from "../../test/simulation/product.mjs";
import { SAFEGUARDS } from "../../test/simulation/safeguards.mjs";
import { search } from "../../test/simulation/search.mjs";

const { values } = parseArgs({
  options: {
    scenarios: { type: "string", default: "100000" },
    seed: { type: "string", default: "1" },
    examples: { type: "string", default: "1" },
    strategy: { type: "string" },
    package: { type: "string" },
    without: { type: "string" },
    replay: { type: "string", multiple: true },
    json: { type: "boolean" },
  },
});
const [count, seed, examples] = [values.scenarios, values.seed, values.examples].map(Number);
if (![count - 1, seed, examples].every((number) => Number.isInteger(number) && number >= 0)) {
  console.error("--scenarios, --seed and --examples take whole numbers, and there must be at least one scenario.");
  process.exit(2);
}

if (values.without && !Object.hasOwn(SAFEGUARDS, values.without)) {
  console.error(`--without takes one of: ${Object.keys(SAFEGUARDS).join(", ")}.`);
  process.exit(2);
}

const product = await (values.package ? loadPackage(values.package) : loadSource(values.without));
startVirtualTime();
for (const scenario of values.replay ?? []) if (!(await replay(JSON.parse(scenario)))) process.exitCode = 1;
if (!values.replay && !(await simulate())) process.exitCode = 1;

async function replay(scenario) {
  console.log(JSON.stringify(scenario));
  const log = await play(product, scenario);
  for (const { type, user, jobs: _, error, ...entry } of log) console.log(user, type, error ?? JSON.stringify(entry));
  const objections = judge(scenario, log);
  for (const { kind, about } of objections) console.log(`Objection ${kind}: ${about}`);
  return objections.length === 0;
}

async function simulate() {
  let isStopped = false;
  process.once("SIGTERM", () => {
    isStopped = true;
  });
  const promise = SAFEGUARDS[values.without]?.promise;
  const say = (text) => values.json || console.log(text);
  function isEnough({ scenarios, failed, objections }) {
    if (scenarios > 0 && scenarios % 1000 === 0) say(`${failed} of ${scenarios} so far, in ${cpuSeconds()} s.`);
    return isStopped || Object.keys(objections).some((kind) => kind.startsWith(promise));
  }
  const onExample = (kind, one) =>
    say(`Promise ${kind}, seed ${one.seed}: ${one.about}\n${JSON.stringify(one.scenario)}`);
  const report = await search(product, { seed, count, examples, base: values.strategy, isEnough, onExample });
  if (values.json) console.log(JSON.stringify({ ...report, cpuSeconds: cpuSeconds() }));
  for (const [name, times] of Object.entries(report.seen).sort()) say(`${name}: ${times}`);
  for (const [kind, found] of Object.entries(report.objections).sort())
    say(`Promise ${kind}: ${found.count} scenarios, such as the seeds ${found.seeds.join(", ")}`);
  say(`${report.failed} of ${report.scenarios} scenarios failed, in ${cpuSeconds()} s of CPU time.`);
  return report.failed === 0;
}

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return Math.round((user + system) / 1e6);
}
