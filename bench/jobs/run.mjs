// Jobs on real MCP servers: the AI SDK's loop, Surefoot's `auto`, and the saved routine on a changed world.
// See docs/reference/evaluation.md.
import { appendFileSync, mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Option, program } from "commander";
import pLimit from "p-limit";
import { readShop } from "../tau/data.mjs";
import { ARMS, runEpisode } from "./arms.mjs";
import { HELD_OUT } from "./held-out.mjs";
import { toTable } from "./table.mjs";
import { TUNING } from "./tuning.mjs";

const HALVES = { tuning: TUNING, "held-out": HELD_OUT };
const flags = program
  .requiredOption("--base-url <url>", "an OpenAI-compatible endpoint")
  .requiredOption("--model <name>", "its model, where {episode} stands for the arm and the job")
  .option("--key-variable <name>", "the environment variable that holds its key")
  .option("--data <folder>", "holds tau-retail/. Without it the shop's jobs are left out")
  .option("--git-server <command>", "from `pip install mcp-server-git`", "mcp-server-git")
  .addOption(new Option("--half <half>").choices(Object.keys(HALVES)).default("tuning"))
  .addOption(new Option("--arms <names...>").choices(Object.keys(ARMS)).default(["ai-sdk", "auto", "routine"]))
  .option("--jobs <names...>", "only these")
  .option("--parallel <count>", "jobs at a time", Number, 1)
  .parse()
  .opts();

if (flags.arms.includes("routine") && !flags.arms.includes("auto")) program.error("The routine arm needs auto's run.");
const data = flags.data && resolve(flags.data);
const shop = data && readShop(data, "retail").freshDb();
const root = realpathSync(mkdtempSync(join(tmpdir(), "jobs-")));
const jobs = Object.entries(HALVES[flags.half]).filter(
  ([id, { servers }]) => (flags.jobs?.includes(id) ?? true) && (shop || !servers.includes("shop")),
);
if (jobs.length === 0)
  program.error(`No job is left. The ${flags.half} half has: ${Object.keys(HALVES[flags.half]).join(", ")}.`);
const episodes = [];

async function runJob([id, job], index) {
  for (const [place, arm] of Object.keys(ARMS).entries()) {
    if (!flags.arms.includes(arm)) continue;
    // Paths are in the prompts, so every arm gets one of the same length. A routine works in auto's folder.
    const folder = join(root, `${index}-${arm === "routine" ? place - 1 : place}`);
    mkdirSync(folder, { recursive: true });
    const name = flags.model.replace("{episode}", `${arm}-${id}`);
    const endpoint = { baseURL: flags.baseUrl, apiKey: flags.keyVariable && process.env[flags.keyVariable], name };
    const ran = await runEpisode(arm, { job, folder, shop, data, gitServer: flags.gitServer }, endpoint);
    episodes.push(ran);
    appendFileSync(join(root, "episodes.jsonl"), `${JSON.stringify({ job: id, folder, ...ran })}\n`);
    console.error(
      `${arm} ${id}: ${ran.error ?? (ran.right ? "right" : "not right")}, ${ran.calls} calls, ${ran.tokens} tokens`,
    );
  }
}

console.error(`The worlds, journals and episodes.jsonl are kept in ${root}`);
const limit = pLimit(flags.parallel);
await Promise.all(jobs.map((entry, index) => limit(runJob, entry, index)));
console.log(toTable(episodes));
