import { z } from "zod";
import { agent } from "../../agent.js";
import { tool } from "../../core/tool.js";
import { grounded } from "./index.js";

/** A scorer whose `likes(prefix)` gives the probability of each step that it cares for. Others get almost none. */
export function scorerOf(likes) {
  const prefixes = [];
  const liked = (prefix) => likes(prefix, prefixes.push(prefix));
  return {
    modelId: "scripted",
    prefixes,
    async score({ prefix, continuations }) {
      const chances = liked(prefix);
      return { logProbabilities: continuations.map((text) => Math.log(chances[text.trim()] ?? 1e-9)), tokens: [7, 0] };
    },
    async sample({ prefix }) {
      const samples = Object.entries(liked(prefix)).map(([text, p]) => ({ text, meanLogProbability: Math.log(p) }));
      return { samples, tokens: [7, 3] };
    },
  };
}

/** Gives each of these in turn, and the last ever after. */
export const inOrder = (...steps) => scorerOf((_, turn) => steps[Math.min(turn, steps.length) - 1]);

/** Embeds a text as the counts of its words. */
export function wordCounts(maxEmbeddingsPerCall = 3) {
  const words = [];
  const batches = [];
  const toSearchVector = (text) => {
    const vector = Array(64).fill(0);
    for (const word of text.split(" ")) vector[words.includes(word) ? words.indexOf(word) : words.push(word) - 1] += 1;
    return vector;
  };
  const doEmbed = async ({ values }) => {
    batches.push(values);
    return { embeddings: values.map(toSearchVector) };
  };
  return { modelId: "words", maxEmbeddingsPerCall, batches, doEmbed };
}

/** A robot that must find a thing before it can pick it. `ran` is what really ran. */
export function robot(options, { find = {}, pick = {}, tools = [], ...more } = {}) {
  const ran = [];
  const events = [];
  const skill = (name, { run = () => "ok", ...contract }) =>
    tool({
      name,
      input: z.object({ item: z.enum(["apple", "sponge"]) }),
      ...contract,
      run(args) {
        ran.push(`${name} ${args.item}`);
        return run(args);
      },
    });
  const all = [
    skill("find", { ensures: ["near(item)"], ...find }),
    skill("pick", { requires: ["near(item)"], ensures: ["holding(item)"], ...pick }),
    ...tools,
  ];
  const made = agent({ tools: all, strategy: grounded(options), ...more });
  const run = (goal = "Get the apple", given = {}) =>
    made.run(goal, { onEvent: (event) => events.push(event), ...given });
  return { ...made, run, ran, tables: () => events.filter(({ type }) => type === "scores") };
}
