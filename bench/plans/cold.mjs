// Prints the milliseconds that one job on a 1,000-step plan takes in a process that has not done it before.
import { Toolbox } from "../../dist/core/toolbox.js";
import { checkPlan } from "../../dist/plan/check.js";
import { SHAPES, TOOLS } from "./plans.mjs";

const text = SHAPES["reads and writes"](1000);
const toolbox = await Toolbox.of(TOOLS);
const started = performance.now();
if (process.argv[2] === "check") {
  const { problems } = await checkPlan(text, toolbox);
  if (problems.length > 0) throw new Error(problems[0].message);
} else {
  const { default: MarkdownIt } = await import("markdown-it");
  const reader = new MarkdownIt();
  reader.core.ruler.enableOnly(["normalize", "block"]);
  reader.parse(text, {});
}
console.log(performance.now() - started);
