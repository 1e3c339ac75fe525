import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { JsonObject } from "../../core/json.js";
import { limitsOf } from "../../core/limits.js";
import { memory } from "../../core/memory-journal.js";
import { encode } from "../../formal/encode.js";
import { MOST_PROBES, observe } from "../../formal/observe.js";
import { goalOf } from "../../formal/setting.js";
import { checkRequirements } from "../../runtime/audit.js";
import { done } from "../../runtime/ending.js";
import type { Strategy } from "../../runtime/run.js";
import { runner } from "../../runtime/runner.js";
import type { Crew } from "../../runtime/scope.js";
import { namedValue } from "../flags.js";
import { openProject } from "../project.js";
import { type Command, Mistake, onFile, tell, textFlag, writeText } from "./command.js";

type Exported = { domain: string; problem: string; warnings: string[] };

export const command: Command = {
  help: `Usage: surefoot pddl export [options]

Prints the tools' contracts as a PDDL domain, and a problem whose start is what the probes say now. Only reads run.

  --config FILE           the config
  --require TOOL-OR-FACT  a part of the goal (repeatable)
  --input NAME=VALUE      a value to plan with, as text; NAME:=JSON for any other (repeatable)
  -o, --output FOLDER     write domain.pddl and problem.pddl there
  --json                  print { domain, problem, warnings }`,
  files: [0, 0],
  options: {
    config: { type: "string" },
    require: { type: "string", multiple: true },
    input: { type: "string", multiple: true },
    output: { type: "string", short: "o" },
  },
  async run(_, flags) {
    const input = inputOf((flags.input ?? []) as string[]);
    const project = await openProject({ config: textFlag(flags, "config") });
    const value = await project
      .crew()
      .then((crew) => exported(crew, (flags.require ?? []) as string[], input))
      .finally(() => project.close());
    for (const warning of value.warnings) tell(warning);
    const folder = textFlag(flags, "output");
    if (folder === undefined) return { exit: 0, value, text: `${value.domain}\n${value.problem}`.trimEnd() };
    const [domainFile, problemFile] = [join(folder, "domain.pddl"), join(folder, "problem.pddl")];
    onFile(`make ${folder}`, () => mkdirSync(folder, { recursive: true }));
    writeText(domainFile, value.domain);
    writeText(problemFile, value.problem);
    return { exit: 0, value, text: `Wrote ${domainFile} and ${problemFile}.` };
  },
};

function inputOf(pairs: string[]): JsonObject {
  try {
    return pairs.reduce<JsonObject>((before, pair) => namedValue(pair, before), {});
  } catch (error) {
    throw new Mistake(`--input: ${(error as Error).message}`);
  }
}

/** Probes call tools through the gate, so this is a run, in a journal that is not kept. */
async function exported(crew: Crew, require: string[], input: JsonObject): Promise<Exported> {
  checkRequirements(require, crew.toolbox);
  const strategy: Strategy = async (run) => {
    const seen = await run.track(observe(run, goalOf(require, run.toolbox), true));
    if (!seen) return done();
    const { domain, problem } = encode(seen.setting, seen.holding);
    const idle = seen.setting.moves.length === 0 ? ["No tool has a contract to plan with."] : [];
    return done(null, { domain, problem, warnings: [...idle, ...seen.setting.leftOut, ...seen.doubts.slice(0, 10)] });
  };
  const verbs = runner({ journal: memory(), limits: limitsOf(), equip: async () => ({ crew, strategy }) });
  const { status, summary, value } = await verbs.run<Exported>("Export the contracts", { input });
  if (value) return value;
  throw new Mistake(
    status === "done"
      ? `The start would take over ${MOST_PROBES} probes. Narrow the tools' schemas with enums.`
      : summary,
  );
}
