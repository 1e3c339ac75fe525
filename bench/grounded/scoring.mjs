// Scores 100 candidates together and one by one, and compares both the CPU time and the scores.
//   node bench/grounded/scoring.mjs MODEL.gguf [THREADS]
import { local } from "surefoot/local";
import { continuation, Script } from "../../dist/strategies/grounded/script.js";
import { examples, PLACES, texts } from "../../examples/kitchen/kitchen.mjs";

const [file, threads] = process.argv.slice(2);
if (!file) throw new Error("Usage: node bench/grounded/scoring.mjs MODEL.gguf [THREADS]");
const model = local(file, { window: 1024, threads: threads && Number(threads) });
await model.load();

const items = ["red", "green", "small", "large"].flatMap((kind) =>
  ["apple", "cup", "sponge", "water bottle", "bowl", "towel", "chip bag", "can"].map((item) => `${kind} ${item}`),
);
const continuations = [
  ...PLACES.map((place) => texts.go.replace("{place}", place)),
  ...[texts.find, texts.pick, texts.put].flatMap((text) => items.map((item) => text.replace("{item}", item))),
].map(continuation);
// A short page, since each further token would only widen the gap.
const { prefix } = new Script({
  forms: Object.values(texts),
  examples: examples.slice(0, 1),
  goal: "Fetch the red cup",
});

/** Each list is scored by a model that has just read something else, and so has none of the page. */
async function timed(lists) {
  const scores = [];
  let seconds = 0;
  for (const list of lists) {
    await model.score({ prefix: "Other", continuations: [" words"] });
    const before = process.cpuUsage();
    scores.push(...(await model.score({ prefix, continuations: list })).logProbabilities);
    const { user, system } = process.cpuUsage(before);
    seconds += (user + system) / 1e6;
  }
  return { scores, seconds };
}

const together = await timed([continuations]);
const apart = await timed(continuations.map((text) => [text]));
const gap = Math.max(...together.scores.map((score, at) => Math.abs(score - apart.scores[at])));
const ratio = apart.seconds / together.seconds;
console.log(`${model.modelId}, ${continuations.length} candidates, a page of ${prefix.length} characters`);
console.log(`together ${together.seconds.toFixed(1)} s of CPU, one by one ${apart.seconds.toFixed(1)} s`);
console.log(`${ratio.toFixed(1)} times faster; the log-probabilities differ by at most ${gap.toFixed(3)}`);
if (ratio < 5) throw new Error("Scoring together must be at least five times faster.");
