#!/usr/bin/env node
// The CLI's entry. The build puts the planner into this CommonJS file, since starting Node's module loader takes longer
// than solving a small problem.
const args = process.argv.slice(2);
// Reading source maps slows the start, and only this setting shows a stack trace.
if (process.env.SUREFOOT_DEBUG) process.setSourceMapsEnabled(true);
if (args[0] === "pddl" && args[1] === "solve") {
  void import("./pddl/main.js").then(async ({ main }) => {
    process.exitCode = await main(args.slice(1));
  });
} else void import("./main.js");
