// Does Surefoot finish more tasks than the AI SDK's own loop? See docs/reference/evaluation.md.
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { Option, program } from "commander";
import { modelFrom } from "surefoot/models";
import { ARMS, episode } from "./arms.mjs";
import { tableOf } from "./table.mjs";
import { TASKS } from "./tasks.mjs";

const flags = program
  .requiredOption("--model <name>", "as for the command, or the model's name at --base-url")
  .option("--base-url <url>", "an OpenAI-compatible endpoint")
  .option("--window <tokens>", "the window of that endpoint's model", Number)
  .addOption(new Option("--half <half>").choices(["tuning", "held-out"]).default("tuning"))
  .addOption(new Option("--arms <names...>").choices(Object.keys(ARMS)).default(Object.keys(ARMS)))
  .option("--tasks <ids...>", "only these, such as routine-1")
  .option("--turns <count>", "model calls for a task", Number, 10)
  .option("--log <file>", "keep each episode here, and skip those that it holds already")
  .parse()
  .opts();

const model = await modelFrom(
  flags.baseUrl ? { baseURL: flags.baseUrl, name: flags.model, window: flags.window } : flags.model,
);
const logged = flags.log && existsSync(flags.log) ? readFileSync(flags.log, "utf8").split("\n").filter(Boolean) : [];
const known = logged
  .map((line) => JSON.parse(line))
  .filter((one) => one.model === flags.model && one.turns === flags.turns);
const tasks = TASKS.filter(({ id, half }) => half === flags.half && (flags.tasks?.includes(id) ?? true));
const episodes = [];

for (const arm of flags.arms) {
  for (const task of tasks.filter(({ kind }) => ARMS[arm].kinds?.includes(kind) ?? true)) {
    const earlier = known.find((one) => one.arm === arm && one.task === task.id);
    const one = earlier ?? {
      model: flags.model,
      turns: flags.turns,
      ...(await episode(arm, task, model, flags.turns)),
    };
    episodes.push(one);
    console.error(`${arm} ${task.id}: ${one.completed ? "completed" : "not completed"}, said ${one.said}`);
    if (earlier || !flags.log) continue;
    mkdirSync(dirname(flags.log), { recursive: true });
    appendFileSync(flags.log, `${JSON.stringify(one)}\n`);
  }
}
console.log(tableOf(episodes));
process.exit();
