#!/usr/bin/env node
// The CLI's entry. It is CommonJS, and so is the built planner, since starting Node's module loader takes longer than
// solving a small problem.
const [command, verb, ...rest] = process.argv.slice(2);
// Reading source maps slows the start, and only this setting shows a stack trace.
if (process.env.SUREFOOT_DEBUG) process.setSourceMapsEnabled(true);
if (command === "pddl" && verb === "solve") void import("./pddl/quick-start.js").then(({ solve }) => solve(rest));
else void import("./main.js");
