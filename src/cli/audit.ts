import { access, constants } from "node:fs/promises";
import type { Command } from "commander";
import { toolsOf } from "../agent.js";
import { SurefootError } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import { matchesPattern } from "../core/with-contracts.js";
import type { Conversation, Unreadable } from "../integrations/logs/conversation.js";
import type { Project, ProjectFlags } from "../project/project.js";
import { action } from "./action.js";
import { each, withInput } from "./flags.js";
import { oneLine, tell } from "./terminal.js";

type Flags = ProjectFlags & { run?: string[]; input?: JsonObject };

/** An auditor need not have the keys that these sections name. */
const UNUSED = ["model", "providerOptions", "mcpServers", "servers", "approvals"];

export function register(program: Command): void {
  withInput(program.command("audit"))
    .description("judge logged conversations by the config's policy, with no tool or model")
    .argument("[files...]", "JSON or JSON Lines, in the form of OpenAI, Anthropic or the AI SDK")
    .option("--run <id>", "judge this run of the journal (repeatable)", each)
    .action(action(audit, UNUSED));
}

async function audit(project: Project, flags: Flags, files: string[]): Promise<number> {
  if (files.length === 0 && !flags.run) throw new SurefootError("usage", "Name a file of logs, or a run with --run.");
  const { judge, LogPolicy, readLogs, readRun } = await import("../integrations/logs/index.js");
  const { JsonReport, TextReport } = await import("./audit-report.js");
  if (!project.policy) throw new SurefootError("usage", "There is no policy to judge by. Name a config with --config.");
  const { tools, contracts, probes } = project.policy;
  const policy = await LogPolicy.of({ tools: toolsOf(tools), contracts, probes });
  if (toolsOf(tools).length + Object.keys(contracts ?? {}).length === 0)
    tell("The config has no contracts, so every call counts as kept.");
  // Whatever can be refused is refused before the report begins.
  for (const file of files) {
    await access(file, constants.R_OK).catch(({ code }) => {
      throw new SurefootError("usage", `Cannot read ${file}: ${code === "ENOENT" ? "there is no such file" : code}.`);
    });
  }
  const runs: Conversation[] = [];
  for (const id of new Set(flags.run)) runs.push(await readRun(await project.journal(), id));

  const report = flags.json ? new JsonReport() : new TextReport();
  const found = { conversations: 0, broken: false, unreadable: 0, first: undefined as Unreadable | undefined };
  const unused = new Set(Object.entries(contracts ?? {}).flatMap(([name, one]) => (one?.requires ? name : [])));
  try {
    for (const source of [runs, readLogs(files, flags.run)]) {
      for await (const one of source) {
        if ("why" in one) {
          found.unreadable += 1;
          found.first ??= one;
          tell(oneLine(`${one.place}: Not judged. ${one.why}`));
          report.skip(one);
          continue;
        }
        const judged = await judge(policy, { ...one, input: { ...one.input, ...flags.input } });
        found.conversations += 1;
        found.broken ||= judged.calls.some(({ verdict }) => verdict === "broken");
        for (const name of unused) if (judged.calls.some(({ tool }) => matchesPattern(name, tool))) unused.delete(name);
        await report.add(judged);
      }
    }
    if (found.conversations === 0) {
      const cause = found.first ? `${found.first.place}: ${found.first.why}` : `There is none in ${files.join(", ")}.`;
      throw new SurefootError("usage", `No conversation could be read. ${cause}`);
    }
    await report.end();
  } finally {
    report.close();
  }
  if (unused.size > 0) tell(`No call matched the rules for ${[...unused].join(", ")}. Check the spelling.`);
  // A pipeline must not pass on logs that nobody could read.
  return found.broken ? 1 : found.unreadable > 0 ? 2 : 0;
}
