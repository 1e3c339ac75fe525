// `npm run bench`: the speed comparisons, one after another. See docs/reference/speed.md.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { ipc: { type: "string" } } });
const ALL = { step: [], growth: [], start: [], plans: [], interpreter: [], pddl: values.ipc && [values.ipc] };

for (const name of positionals.length > 0 ? positionals : Object.keys(ALL)) {
  console.log(`\n== ${name}`);
  if (!ALL[name]) {
    console.log(
      name in ALL ? "Skipped: give the folder of its problems with --ipc." : `Choose from: ${Object.keys(ALL)}`,
    );
    continue;
  }
  const script = join(fileURLToPath(new URL(".", import.meta.url)), name, "run.mjs");
  if (spawnSync(process.execPath, [script, ...ALL[name]], { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
