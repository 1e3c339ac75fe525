// Tasks solved by trial 1, 2 and 3 on a real model: plain retries, lessons, and lessons with rules.
//   node bench/lessons/trials.mjs MODEL [TASKS]      MODEL as for --model, such as local:FILE.gguf
// Replies are kept in .cache/, by page. So the three arms share their first trial, and a stopped benchmark carries on.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { modelFrom } from "../../dist/adapters/models/index.js";
import { settingsOf } from "../../dist/adapters/models/settings.js";
import { agent, react, reflect } from "../../dist/index.js";
import { TASKS } from "./tasks.mjs";

const [name, count = TASKS.length] = process.argv.slice(2);
if (!name) throw new Error("Name a model: node bench/lessons/trials.mjs local:FILE.gguf");
const ARMS = { "plain retries": { lessons: 0 }, lessons: { rules: false }, "lessons with rules": {} };
const folder = new URL("../../.cache/lesson-replies/", import.meta.url);
mkdirSync(folder, { recursive: true });

async function remembering() {
  const real = await modelFrom({ ...settingsOf(name), threads: 1 });
  async function doGenerate(options) {
    // A lesson's id is random, and means nothing to the model.
    const page = JSON.stringify([modelId, options]).replace(/lesson [0-9a-f]{12}/g, "lesson");
    const file = new URL(createHash("sha256").update(page).digest("hex"), folder);
    if (!existsSync(file)) writeFileSync(file, JSON.stringify(await real.doGenerate(options)));
    return JSON.parse(readFileSync(file, "utf8"));
  }
  const { specificationVersion, provider, modelId, window } = real;
  return { specificationVersion, provider, modelId, window, doGenerate };
}

// The same model twice, so that drawing a lesson does not push the acting page out of an embedded model's cache.
const [model, coach] = [await remembering(), await remembering()];

const rows = Object.fromEntries(
  Object.keys(ARMS).map((arm) => [
    arm,
    { "by trial 1": 0, "by trial 2": 0, "by trial 3": 0, "model calls": 0, rules: 0 },
  ]),
);
const tasks = TASKS.slice(0, Number(count));
for (const task of tasks) {
  for (const [arm, options] of Object.entries(ARMS)) {
    const { goal, tools, check } = task();
    const strategy = reflect(react(), { trials: 3, feedback: check, model: coach, ...options });
    const worker = agent({
      model,
      tools,
      strategy,
      sampling: { temperature: 0, maxOutputTokens: 120 },
      limits: { turns: 24 },
    });
    const { id, status, reason, summary } = await worker.run(goal);
    if (reason === "model") throw new Error(summary);
    const { events, usage, calls } = await worker.show(id);
    const trials = events.filter(({ type }) => type === "trial").length;
    const lessons = events.filter(({ type }) => type === "lesson");
    for (let n = trials; n <= 3 && status === "done"; n++) rows[arm][`by trial ${n}`] += 1;
    rows[arm]["model calls"] += usage.modelCalls;
    rows[arm].rules += lessons.filter(({ rule }) => rule).length;
    console.error(
      `${goal} | ${arm} | ${reason ?? status} at trial ${trials} | ${calls.map(({ tool, args }) => tool + JSON.stringify(args)).join(" ")}`,
    );
    for (const { text, rule } of lessons) console.error(`    ${JSON.stringify(text)} ${rule ?? ""}`);
  }
}
console.log(`${model.modelId}: tasks solved, of ${tasks.length}`);
console.table(rows);
