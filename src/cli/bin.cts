#!/usr/bin/env node
// The command's entry. It is CommonJS so that the planner, which is timed as a whole process, starts no module loader.
const [command, verb, ...rest] = process.argv.slice(2);
if (command === "pddl" && verb === "solve") {
  require("./pddl/precompiled.cjs")
    .solve(rest)
    .then((exit: number) => {
      process.exitCode = exit;
    });
} else void import("./main.js");
