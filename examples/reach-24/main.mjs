// node examples/reach-24/main.mjs MODEL, where MODEL is as for --model: anthropic:NAME, openai:NAME, local, …
import { modelFrom } from "surefoot/models";
import { GOAL, game } from "./game.mjs";

const name = process.argv[2] ?? process.env.SUREFOOT_MODEL;
if (!name) {
  console.error("Name a model: node examples/reach-24/main.mjs local");
  process.exit(2);
}

const outcome = await game({ model: await modelFrom(name) }).run(GOAL, {
  onEvent(event) {
    if (event.type === "trial") console.log(`Trial ${event.trial}`);
    if (event.type === "intent") console.log(`  ${event.tool} ${JSON.stringify(event.args)}`);
    if (event.type === "lesson") console.log("  Lesson:", { text: event.text, rule: event.rule });
  },
});
console.log(outcome.status === "done" ? "Reached 24." : `Not reached (${outcome.reason}).`);
process.exitCode = outcome.status === "done" ? 0 : 1;
