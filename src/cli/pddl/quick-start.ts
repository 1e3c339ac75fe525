// `surefoot pddl solve` as a process of its own, where starting up is most of the time that a small problem takes.
import { main } from "./main.js";
// Imported here so that the build puts the whole planner into one file with this one.
import "./solve.js";

export async function solve(args: string[]): Promise<void> {
  if (!args.includes("--optimal")) compileLess();
  process.exitCode = await main(["solve", ...args]);
}

/** In a process this short, the optimizing compiler spends more than it saves on all but the innermost loops. */
function compileLess(): void {
  const later = process.version.startsWith("v20.") ? " --interrupt-budget=300000" : "";
  process.getBuiltinModule("node:v8").setFlagsFromString(`--no-turbo-inlining --no-turbo-loop-peeling${later}`);
}
