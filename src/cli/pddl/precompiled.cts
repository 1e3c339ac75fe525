// Runs `surefoot pddl solve` from one file with its bytecode beside it, both written by precompile.mjs. Loading and
// compiling thirty modules would take longer than solving most problems. V8 ignores bytecode from another version.
import fs = require("node:fs");
import vm = require("node:vm");

const SOURCE = `${__dirname}/bundle.js`;
const BYTECODE = `${__dirname}/bundle.bytecode`;

async function solve(args: string[], keepBytecode = false): Promise<number> {
  const cachedData = keepBytecode ? undefined : fs.readFileSync(BYTECODE);
  const script = new vm.Script(fs.readFileSync(SOURCE, "utf8"), { filename: SOURCE, cachedData });
  const bundle: { main(args: string[]): Promise<number> } = script.runInThisContext();
  // This fires when the search first yields, so the smallest problems do not pay for it.
  if (!args.includes("--optimal")) setTimeout(compileLess).unref();
  const exit = await bundle.main(["solve", ...args]);
  if (keepBytecode) fs.writeFileSync(BYTECODE, script.createCachedData());
  return exit;
}

/** In a process this short, the optimizing compiler spends more than it saves on all but the innermost loops. */
function compileLess(): void {
  const later = process.version.startsWith("v20.") ? " --interrupt-budget=300000" : "";
  require("node:v8").setFlagsFromString(`--no-turbo-inlining --no-turbo-loop-peeling${later}`);
}

export = { solve };
