import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { JsonObject } from "../../core/json.js";
import { resolveLimits } from "../../core/limits.js";
import { memory } from "../../core/memory-journal.js";
import { encode } from "../../languages/domain/encode.js";
import { parseGoal } from "../../languages/domain/setting.js";
import { openProject } from "../../project/project.js";
import { checkRequirements } from "../../runtime/audit/audit.js";
import { done } from "../../runtime/ending.js";
import { runner } from "../../runtime/execution/runner.js";
import type { Strategy } from "../../runtime/run.js";
import type { AgentConfig } from "../../runtime/scope.js";
import { MAX_PROBES, observe } from "../../strategies/formal/observe.js";
import { namedValue } from "../flags.js";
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
    const input = parseInput((flags.input ?? []) as string[]);
    const project = await openProject({ config: textFlag(flags, "config") });
    const value = await project
      .agentConfig()
      .then((agentConfig) => exported(agentConfig, (flags.require ?? []) as string[], input))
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

function parseInput(pairs: string[]): JsonObject {
  try {
    return pairs.reduce<JsonObject>((before, pair) => namedValue(pair, before), {});
  } catch (error) {
    throw new Mistake(`--input: ${(error as Error).message}`);
  }
}

/** Probes call tools through the gate, so this is a run, in a journal that is not kept. */
async function exported(agentConfig: AgentConfig, require: string[], input: JsonObject): Promise<Exported> {
  checkRequirements(require, agentConfig.toolbox);
  const strategy: Strategy = async (run) => {
    const seen = await run.track(observe(run, parseGoal(require, run.toolbox), true));
    if (!seen) return done();
    const { domain, problem } = encode(seen.setting, seen.holding);
    const idle = seen.setting.moves.length === 0 ? ["No tool has a contract to plan with."] : [];
    return done(null, { domain, problem, warnings: [...idle, ...seen.setting.leftOut, ...seen.doubts.slice(0, 10)] });
  };
  const verbs = runner({
    journal: memory(),
    limits: resolveLimits(),
    resolveRun: async () => ({ agentConfig, strategy }),
  });
  const { status, summary, value } = await verbs.run<Exported>("Export the contracts", { input });
  if (value) return value;
  throw new Mistake(
    status === "done"
      ? `The start would take over ${MAX_PROBES} probes. Narrow the tools' schemas with enums.`
      : summary,
  );
}
