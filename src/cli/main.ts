#!/usr/bin/env node
// The planner is timed as a whole process, so its command loads nothing else.
const args = process.argv.slice(2);
if (args[0] === "pddl") process.exitCode = await (await import("./pddl/main.js")).main(args.slice(1));
else await (await import("./program.js")).main(args);

export {};
