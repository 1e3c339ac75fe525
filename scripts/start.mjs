// `npm start` is a tour, `npm start -- --model NAME` has a model plan the fridge job, and `npm start -- ARGS` is the CLI.
import "./build.mjs";
import { fileURLToPath } from "node:url";
import { installLlama } from "./install-llama.mjs";

const GOAL = "Count the milk and the eggs, and put each that is under two cartons on the shopping list.";
const given = process.argv.slice(2);

if (given.length === 0) {
  const { tour } = await import("./tour.mjs");
  process.exit(tour() ? 0 : 1);
}

const model = /(?:^| )--model[ =](\S+)/.exec(given.join(" "))?.[1] ?? process.env.SUREFOOT_MODEL ?? "";
if (/^local(:|$)/.test(model)) installLlama();

if (/^--model\b/.test(given[0])) {
  process.chdir(fileURLToPath(new URL("../examples/fridge", import.meta.url)));
  const { GOAL_FACTS } = await import("../examples/fridge/surefoot.config.mjs");
  const facts = GOAL_FACTS.flatMap((fact) => ["--require", fact]);
  process.argv.splice(2, 0, "run", GOAL, "--strategy", "plan", "--yes", ...facts);
} else process.chdir(process.env.INIT_CWD ?? ".");

await import("../dist/cli/main.js");
