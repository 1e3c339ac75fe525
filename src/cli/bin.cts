#!/usr/bin/env node
// The CLI's entry. It is CommonJS, and so is the built planner, since starting Node's module loader takes longer than
// solving a small problem.
const [command, verb, ...rest] = process.argv.slice(2);
// Reading source maps slows the start, and only this setting shows a stack trace.
if (process.env.SUREFOOT_DEBUG) process.setSourceMapsEnabled(true);
if (command === "pddl" && verb === "solve") void import("./pddl/quick-start.js").then(({ solve }) => solve(rest));
else {
  keepCompiledCode();
  void import("./main.js");
}

/** From 22.8 on, Node can keep what it has compiled for the next start. */
function keepCompiledCode(): void {
  const { XDG_CACHE_HOME, HOME, LOCALAPPDATA } = process.env;
  // Node's default is the shared temporary folder, where another user could put code for us to run.
  const cache = XDG_CACHE_HOME || LOCALAPPDATA || (HOME && `${HOME}/.cache`);
  if (cache) require("node:module").enableCompileCache?.(`${cache}/surefoot/compiled`);
}
