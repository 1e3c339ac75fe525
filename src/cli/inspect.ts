// The commands that look at runs and tools, and the one that clears runs away.
import { type Command, Option } from "commander";
import { CONTRACT_KEYS } from "../core/contracts.js";
import { SurefootError } from "../core/errors.js";
import type { Journal, RunHead } from "../core/journal.js";
import type { Status } from "../core/outcome.js";
import { clip, showType } from "../core/show.js";
import type { Project, ProjectFlags } from "../project/project.js";
import type { RunRow } from "../views/types.js";
import { action } from "./action.js";
import { wholeNumber } from "./flags.js";
import { printOutcome } from "./outcome.js";
import { oneLine, print, printJson, showTime } from "./terminal.js";

export function register(program: Command): void {
  program
    .command("show")
    .description("print a run's events and outcome")
    .argument("<run>", "the run's id")
    .option("--plan", "print only its plan, to save and run again")
    .addOption(new Option("--program", "print only its program, to save and run again").conflicts("plan"))
    .action(action(show));
  program
    .command("runs")
    .description("list runs, those that wait for you first")
    .addOption(new Option("--status <status>", "only these").choices(["done", "incomplete", "paused"]))
    .option("--search <text>", "only those whose id or goal has all of these words")
    .option("--limit <count>", "how many (default: 20 runs, or all decisions)", wholeNumber)
    .option("--decisions", "list who approved, edited or denied what")
    .action(action(runs, "all-but-journal"));
  program
    .command("tools")
    .description("list the tools and their contracts")
    .option("--learn", "draft the missing result types from the journal, to put in the config")
    .action(action(tools));
  program
    .command("prune")
    .description("delete old runs that have ended, or the runs that are named")
    .argument("[runs...]", "ids of runs, whatever their age and status")
    .option("--older-than <days>", "keep the runs of this many days", wholeNumber, 30)
    .action(action(prune));
}

async function show(project: Project, flags: ProjectFlags & { plan?: boolean; program?: boolean }, id: string) {
  const shown = await (await project.runner()).show(id);
  const run = new (await import("../views/history.js")).RunHistory(id, shown.events);
  const part = flags.plan ? "plan" : flags.program ? "program" : undefined;
  if (part) {
    const { planOfRun } = await import("../views/saved-plan.js");
    const text = flags.plan ? planOfRun(run) : shown.events.findLast((one) => one.type === "program")?.text;
    if (text === undefined) throw new SurefootError("not-found", `The run "${id}" has no ${part}.`);
    if (flags.json) printJson({ [part]: text });
    else print(text.trimEnd());
    return 0;
  }
  if (!flags.json) {
    const toLine = (await import("./timeline.js")).timeline(run, process.stdout, true);
    process.stdout.write(`${shown.events.flatMap((event) => toLine(event) ?? []).join("\n")}\n\n`);
  }
  return printOutcome(shown, flags);
}

function showStatus({ status, reason, uncertain, unaudited }: RunRow): string {
  if (uncertain) return `${status} (interrupted during a write)`;
  if (unaudited) return `${status} (not audited)`;
  return reason ? `${status} (${reason})` : status;
}

async function runs(
  project: Project,
  flags: ProjectFlags & { status?: Status; search?: string; limit?: number; decisions?: boolean },
) {
  const { status, search, limit = 20 } = flags;
  if (flags.decisions) {
    const { printDecisions } = await import("./decisions.js");
    await printDecisions(await project.journal(), { status, search, limit: flags.limit }, flags.json);
    return 0;
  }
  const { RunList } = await import("../views/run-list.js");
  const { items: heads } = await new RunList(await project.journal()).page({ status, search, limit, offset: 0 });
  if (flags.json) printJson({ runs: heads });
  else if (heads.length === 0) print('No runs. Start one with: surefoot run "GOAL"');
  else {
    const rows = heads.map((head) => [head.id, showStatus(head), showTime(head.updated), oneLine(clip(head.goal, 70))]);
    const width = (column: number) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0);
    const widths = [width(0), width(1)];
    print(rows.map((row) => row.map((cell, n) => cell.padEnd(widths[n] ?? 0)).join("  ")).join("\n"));
  }
  return 0;
}

async function tools(project: Project, flags: ProjectFlags & { learn?: boolean }) {
  if (flags.learn) return (await import("./learn.js")).printLearnedTypes(project, flags);
  const listed = (await project.agentConfig()).toolbox.tools.map((tool) => {
    const { name, scriptName, writes, schema, output, definition } = tool;
    const terms = CONTRACT_KEYS.filter((key) => key !== "effect" && key !== "output" && definition[key] !== undefined);
    const contract = terms.map((key) => [
      key,
      JSON.parse(JSON.stringify(definition[key], (_, part) => (typeof part === "function" ? "(a function)" : part))),
    ]);
    const { description = "" } = definition;
    return {
      name,
      call: scriptName,
      description,
      effect: writes ? "write" : "read",
      input: schema.json,
      output,
      contract: Object.fromEntries(contract),
    };
  });
  if (flags.json) printJson({ tools: listed });
  else if (listed.length === 0)
    print("No tools. Add mcpServers to surefoot.yaml, or export an agent from surefoot.config.mjs.");
  for (const { call, description, effect, input, output, contract } of flags.json ? [] : listed) {
    const terms = Object.entries(contract).flatMap(([key, value]) =>
      value === false && key !== "approval" ? [] : [`${key}: ${[value].flat().map((one) => Object(one).rule ?? one)}`],
    );
    const lines = [oneLine(clip(description, 200)), ...terms].filter(Boolean).map((line) => `\n    ${line}`);
    print(`${call}(${showType(input)})${output ? `: ${showType(output)}` : ""}  ${effect}${lines.join("")}`);
  }
  return 0;
}

async function prune(project: Project, flags: ProjectFlags & { olderThan: number }, named: string[]) {
  const journal = await project.journal();
  for (const id of named) await (await project.runner()).show(id);
  const ids = named.length > 0 ? named : await endedBefore(journal, Date.now() - flags.olderThan * 86_400_000);
  for (const id of ids) await journal.remove(id);
  // SQLite rebuilds its file as it closes, and a failure to do so must be told.
  await journal.close();
  if (flags.json) printJson({ pruned: ids });
  else print(`Deleted ${ids.length} run${ids.length === 1 ? "" : "s"}.`);
  return 0;
}

/** A run that can still be resumed is kept: its journal may be all that knows of a write. */
async function endedBefore(journal: Journal, before: number): Promise<string[]> {
  const heads = await journal.list({ before: before + 1, limit: 10_000_000 });
  const resumable = ({ status, reason }: RunHead) =>
    status === "paused" || /^(running|interrupted|model)$/.test(reason ?? "");
  return heads.filter((head) => !resumable(head)).map(({ id }) => id);
}
