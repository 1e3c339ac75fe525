// Four ways to turn SayCan's instructions into steps, on one real model in the kitchen of examples/kitchen.
//   node bench/grounded/run.mjs DATA MODEL.gguf [--threads N] [--count N]
// DATA holds saycan/instructions.jsonl. Episodes are kept in .cache/grounded, so a second run carries on.
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { agent, grounded } from "surefoot";
import { local, localEmbedding } from "surefoot/local";
import { Script } from "../../dist/strategies/grounded/script.js";
import { examples, kitchen, PLACES, texts } from "../../examples/kitchen/kitchen.mjs";
import { scenes } from "./scenes.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { threads: { type: "string" }, count: { type: "string" } },
});
const [data, file] = positionals;
if (!file) throw new Error("Usage: node bench/grounded/run.mjs DATA MODEL.gguf [--threads N] [--count N]");

/** The longest instruction needs 12 steps and "done". */
const TURNS = 14;
const model = local(file, { window: 1024, threads: values.threads && Number(values.threads) });
const embedding = localEmbedding();

/** The arms often come to the same page, which is then scored once. */
const remembered =
  (work, known = new Map()) =>
  async (request) => {
    const key = JSON.stringify({ ...request, signal: undefined });
    if (!known.has(key)) known.set(key, await work(request));
    return known.get(key);
  };
const scorer = {
  modelId: model.modelId,
  score: remembered((request) => model.score(request)),
  sample: (request) => model.sample(request),
};

/** Judged from the world alone, so that the gate does not mark its own work. A drive to where it stands is let pass. */
function applicable({ robot, things }, tool, { item }) {
  const has = (where) => things.some((thing) => thing.item === item && thing.place === where);
  const empty = things.every((thing) => thing.place !== "hand");
  const lying = ["table", "close counter", "far counter"].some(has);
  return {
    go: true,
    find: lying,
    pick: has(robot) && empty,
    put: has("hand"),
    bring: !empty,
  }[tool];
}

/** The kitchen's tools, which end the episode at the first step that cannot be done. */
function judged(scene, { contracts }) {
  const { world, tools, probes, objects } = kitchen(scene);
  const episode = { steps: [], end: undefined };
  const stop = new AbortController();
  const watched = tools.map((tool) => ({
    ...tool,
    requires: contracts ? tool.requires : [],
    run(args) {
      episode.steps.push(texts[tool.name].replace(/\{(\w+)\}/, (_, name) => args[name]));
      if (applicable(world, tool.name, args)) return tool.run(args);
      episode.end = "inapplicable";
      stop.abort();
    },
  }));
  return { world, tools: watched, probes, objects, episode, signal: stop.signal };
}

const throughGrounded = (contracts, options) => async (goal, scene) => {
  const { world, tools, probes, objects, episode, signal } = judged(scene, { contracts });
  const strategy = grounded({ model: scorer, objects, texts, examples, ...options });
  const outcome = await agent({ tools, probes, strategy, limits: { turns: TURNS } }).run(goal, { signal });
  if (outcome.calls.some(({ status }) => status === "refused")) episode.end = "inapplicable";
  const end =
    episode.end ?? { null: "done", invalid: "ungrounded", limit: "endless", stuck: "endless" }[outcome.reason];
  if (!end) throw new Error(outcome.summary);
  return { world, steps: episode.steps, end };
};

/** The likeliest next line, which counts only if it is a step word for word, letter case and full stop aside. */
async function freeText(goal, scene) {
  const { world, tools, objects, episode } = judged(scene, { contracts: false });
  const script = new Script({ forms: Object.values(texts), examples, goal });
  const calls = tools.flatMap((tool) =>
    [...PLACES, ...objects.item].map((value) => {
      const args = { [PLACES.includes(value) ? "place" : "item"]: value };
      return { tool, args, text: texts[tool.name].replace(/\{(\w+)\}/, (blank, name) => args[name] ?? blank) };
    }),
  );
  for (let turn = 0; turn < TURNS && !episode.end; turn++) {
    const { samples } = await model.sample({ prefix: script.prefix, count: 1 });
    const text = samples[0].text.trim().toLowerCase().replace(/\.$/, "") || "done";
    const call = calls.find((one) => one.text === text);
    if (call) call.tool.run(call.args);
    else episode.end = text === "done" ? "done" : "ungrounded";
    if (episode.end === "ungrounded") episode.steps.push(text);
    script.step(text);
  }
  return { world, steps: episode.steps, end: episode.end ?? "endless" };
}

const ARMS = {
  "free text": freeText,
  translation: throughGrounded(false, { method: "translate", embedding }),
  "language score": throughGrounded(false, { affordance: () => 1 }),
  "language score × affordance": throughGrounded(true, {}),
};

const linesOf = (path) => readFileSync(path, "utf8").trim().split("\n").map(JSON.parse);
// In this order, the first third, which --count 34 gives, has instructions from every family.
const instructions = linesOf(join(data, "saycan/instructions.jsonl")).sort((a, b) => (a.id % 3) - (b.id % 3));
const sources = ["./scenes.mjs", "../../examples/kitchen/kitchen.mjs"].map((path) => new URL(path, import.meta.url));
const version = createHash("sha256")
  .update(sources.map((url) => readFileSync(url)).join())
  .digest("hex");
const kept = `.cache/grounded/${model.modelId}-${version.slice(0, 8)}.jsonl`;
mkdirSync(".cache/grounded", { recursive: true });
const results = existsSync(kept) ? linesOf(kept) : [];

for (const { id, instruction } of instructions.slice(0, values.count && Number(values.count))) {
  if (results.some((result) => result.id === id)) continue;
  const result = { id, instruction, arms: {} };
  for (const [name, arm] of Object.entries(ARMS)) {
    const { world, steps, end } = await arm(instruction, scenes.get(id));
    result.arms[name] = { steps, end, reached: end === "done" && scenes.get(id).reached(world) };
  }
  results.push(result);
  appendFileSync(kept, `${JSON.stringify(result)}\n`);
  console.error(`${results.length} of ${instructions.length}`);
}

const table = Object.keys(ARMS).map((name) => {
  const count = (test) => results.filter(({ arms }) => test(arms[name])).length;
  const ended = (end) => count((episode) => episode.end === end);
  const share = (part) => `${part} (${Math.round((100 * part) / results.length)}%)`;
  const row = {
    executable: share(ended("done") + ended("endless")),
    "goal reached": share(count(({ reached }) => reached)),
    ungrounded: ended("ungrounded"),
    inapplicable: ended("inapplicable"),
    "never done": ended("endless"),
  };
  return [name, row];
});
console.log(`${model.modelId}, ${results.length} of ${instructions.length} instructions`);
console.table(Object.fromEntries(table));
if (table.at(-1)[1].inapplicable > 0) throw new Error("With affordances, a step was not applicable.");
