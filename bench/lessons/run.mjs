// Recall among 10,000 lessons against a bare full-text query, and how many real reflections merge.
//   node bench/lessons/run.mjs DATA      DATA holds reflexion-alfworld/
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "libsql";
import { sqlite } from "../../dist/adapters/sqlite/index.js";
import { keep } from "../../dist/strategies/reflect/keep.js";
import { recall } from "../../dist/strategies/reflect/recall.js";

const data = process.argv[2];
if (!data) throw new Error("Name the data folder: node bench/lessons/run.mjs DATA");
const games = readFileSync(join(data, "reflexion-alfworld/reflections.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const reflections = games.flatMap((game) => game.reflections);
const folder = mkdtempSync(join(tmpdir(), "surefoot-bench-"));
const journal = sqlite(join(folder, "runs.db"));

for (const { id, reflections } of games) {
  for (const text of reflections)
    await keep(journal.lessons, { scope: "merging", goal: id.replace("_", ""), text, run: id });
}
const distinct = games.reduce((sum, game) => sum + new Set(game.reflections).size, 0);
const kept = (await journal.lessons.list({ scope: "merging", limit: 1000 })).length;
console.log(`${reflections.length} reflections, ${distinct} without exact repeats, ${kept} after merging`);

// The data has no goals, so they are made in ALFWorld's manner from the things that its reflections name.
const things = [...new Set(reflections.join(" ").match(/[a-z]{3,}(?= \d)/g))];
let seed = 1;
function pick(list) {
  seed = (seed * 48271) % 2147483647;
  return list[seed % list.length];
}
const newGoal = () =>
  `${pick(["clean", "heat", "cool", "find", "examine"])} some ${pick(things)} and put it in ${pick(things)}`;

const bare = new Database(join(folder, "bare.db"));
bare.exec("CREATE VIRTUAL TABLE lessons USING fts5(goal, text, tokenize = porter); BEGIN");
const insert = bare.prepare("INSERT INTO lessons VALUES (?, ?)");
for (let n = 0; n < 10_000; n++) {
  const [goal, text] = [newGoal(), pick(reflections)];
  insert.run(goal, text);
  await journal.lessons.put({
    id: `l${n}`,
    scope: "",
    goal,
    text,
    rule: null,
    run: "r",
    helped: 0,
    failed: 0,
    created: n,
  });
}
bare.exec("COMMIT");
const query = bare.prepare("SELECT goal, text FROM lessons WHERE lessons MATCH ? ORDER BY rank LIMIT 3");

// The bare query is spared the filler words, which would slow it down.
const words = (goal) => goal.split(" ").filter((word) => !/^(some|and|it|in)$/.test(word));
const sides = {
  bare: (goal) => query.all(`"${words(goal).join('" OR "')}"`),
  recall: (goal) => recall(journal.lessons, "", goal, 3),
};
const goals = Array.from({ length: 40 }, newGoal);
const ms = { bare: [], recall: [] };
for (let round = 0; round < 5; round++) {
  for (const [side, search] of Object.entries(sides)) {
    const before = process.cpuUsage();
    for (const goal of goals) if ((await search(goal)).length !== 3) throw new Error(`${side} missed "${goal}"`);
    const { user, system } = process.cpuUsage(before);
    ms[side].push((user + system) / 1000 / goals.length);
  }
}
const [theirs, ours] = Object.values(ms).map((rounds) => rounds.sort((a, b) => a - b)[2]);
console.log(
  `Among 10,000 lessons, in ms of CPU: bare FTS5 ${theirs.toFixed(2)}, recall ${ours.toFixed(2)}, ratio ${(ours / theirs).toFixed(2)}`,
);
await journal.close();
bare.close();
rmSync(folder, { recursive: true });
