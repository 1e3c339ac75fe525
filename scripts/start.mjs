// `npm start` does the fridge job, and `npm start -- ARGS` is the command.
import "./build.mjs";
import { fileURLToPath } from "node:url";

const GOAL = "Count the milk and the eggs, and put each that is under two cartons on the shopping list.";
const given = process.argv.slice(2);

if (given.length === 0 || /^--model\b/.test(given[0])) {
  process.chdir(fileURLToPath(new URL("../examples/fridge", import.meta.url)));
  const named = given.length > 0 || process.env.SUREFOOT_MODEL;
  if (!named) {
    console.error("No model is named, so this runs the saved plan, examples/fridge/plan.md.");
    console.error(
      "To have a model plan it: npm start -- --model anthropic:NAME (or openai:NAME, google:NAME, local)\n",
    );
  }
  process.argv.splice(2, 0, "run", ...(named ? [GOAL, "--strategy", "plan"] : ["--plan", "plan.md"]), "--yes");
} else process.chdir(process.env.INIT_CWD ?? ".");

await import("../dist/cli/main.js");
