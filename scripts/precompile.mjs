// A step of the build, after tsc: writes the two files that precompiled.cts runs.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const path = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));

buildSync({
  entryPoints: [path("dist/cli/pddl/main.js")],
  outfile: path("dist/cli/pddl/bundle.js"),
  bundle: true,
  external: ["./export.js", "./eval.js", "./validate.js"],
  platform: "node",
  format: "iife",
  globalName: "pddl",
  footer: { js: "pddl;" },
});

// Only functions that have run have bytecode, so solve something first.
const problem = ["domain", "problem"].map((name) => path(`examples/blocks/${name}.pddl`));
const warmUp = "require(process.argv[1]).solve(process.argv.slice(2), true).then(process.exit)";
execFileSync(process.execPath, [
  "--input-type=commonjs",
  "--eval",
  warmUp,
  path("dist/cli/pddl/precompiled.cjs"),
  ...problem,
]);
