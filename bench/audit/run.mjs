// How the time and memory of `surefoot audit` grow with the logs.   node bench/audit/run.mjs
// Needs `npm run build`. The baseline only reads each line and parses it. Exits 1 if either grows too fast.
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "surefoot-audit-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** About 13 KB, with six reads and a cancellation. Every fifth one breaks the airline's policy. */
function conversation(n) {
  const step = (name, reservation_id) => [
    { role: "user", content: "Please look at my next trip, and tell me what can be done about it. ".repeat(20) },
    { role: "assistant", tool_calls: [{ id: "c", function: { name, arguments: JSON.stringify({ reservation_id }) } }] },
    { role: "tool", tool_call_id: "c", content: JSON.stringify({ reservation_id, ...reservation }) },
  ];
  const flights = [{ flight_number: "HAT001", date: "2024-05-20", origin: "SFO", destination: "JFK", price: 120 }];
  const reservation = { cabin: "economy", insurance: n % 5 ? "yes" : "no", created_at: "2024-05-01T10:00:00", flights };
  const reads = [0, 1, 2, 3, 4, 5].flatMap((one) => step("get_reservation_details", `R${n}-${one}`));
  return JSON.stringify({ id: `chat-${n}`, messages: [...reads, ...step("cancel_reservation", `R${n}-0`)] });
}

function write(count, form) {
  const file = join(folder, "logs");
  const [open, between, close] = form === "lines" ? ["", "\n", "\n"] : ["[", ",", "]"];
  writeFileSync(file, open);
  for (let n = 0; n < count; n++) appendFileSync(file, conversation(n) + (n + 1 < count ? between : close));
  return file;
}

const USAGE = `data:text/javascript,process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())))`;
function measure(args) {
  const { stdout, stderr } = spawnSync(process.execPath, ["--import", USAGE, ...args], {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr);
  return { stdout, seconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 };
}
const PARSE = `for await (const line of (await (await import("node:fs/promises")).open(process.argv[1])).readLines()) JSON.parse(line)`;

for (const form of ["lines", "one list"]) {
  const [small, large] = [1000, 10_000].map((count) => {
    const file = write(count, form);
    const config = here("../../examples/airline/surefoot.yaml");
    const { stdout, seconds, megabytes } = measure([here("../../dist/cli/main.js"), "audit", file, "--config", config]);
    if (stdout.match(/^ {2}chat-/gm)?.length !== count / 5) throw new Error("The audit did not find each breach.");
    const baseline = form === "lines" && measure(["--input-type=module", "-e", PARSE, file]).seconds;
    const ratio = baseline ? `, ${(seconds / baseline).toFixed(1)} times the baseline` : "";
    const size = `${count} conversations (${(statSync(file).size / 1e6).toFixed(0)} MB)`;
    console.log(`${form}, ${size}: ${seconds.toFixed(1)} s of CPU${ratio}, peak memory ${megabytes.toFixed(0)} MB`);
    return { seconds, megabytes };
  });
  if (large.seconds > 12 * small.seconds || large.megabytes > 1.5 * small.megabytes) process.exitCode = 1;
}
