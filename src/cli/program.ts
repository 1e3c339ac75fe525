// The CLI's list of commands, and how it ends.
import { Command, CommanderError } from "commander";
import { errorMessage, SurefootError } from "../core/errors.js";
import { VERSION } from "../core/version.js";
import { register as audit } from "./audit.js";
import { register as check } from "./check.js";
import { register as decide } from "./decide.js";
import { register as init } from "./init.js";
import { register as inspect } from "./inspect.js";
import { register as lessons } from "./lessons.js";
import { register as login } from "./login.js";
import { register as run } from "./run.js";
import { register as save } from "./save.js";
import { register as serve } from "./serve.js";
import { printJson, tell } from "./terminal.js";
import { register as ui } from "./ui.js";
import { register as worker } from "./worker.js";

const AFTER = `
Examples:
  surefoot run "List what is short" --model anthropic:NAME
  surefoot plan "Tidy the notes" -o plan.md && surefoot check plan.md && surefoot run --plan plan.md

Exit codes: 0 done, 1 incomplete or problems found, 2 usage or config error, 3 paused.`;

export async function main(args: string[]): Promise<void> {
  const program = new Command("surefoot")
    .description("Runs tool-using agents: checks the plan, guards each call, audits the answer.")
    .version(VERSION)
    .option("--config <file>", "the config (default: surefoot.json, surefoot.yaml or surefoot.config.mjs)")
    .option("--journal <place>", "a SQLite file or a postgres:// URL (default: .surefoot/runs.db beside the config)")
    .option("--json", "print one JSON object, and progress on standard error")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeErr: (text) => tell(text.trimEnd()) })
    .addHelpText("after", AFTER)
    .exitOverride();
  for (const register of [init, run, check, audit, decide, save, inspect, lessons, login, serve, ui, worker])
    register(program);
  program.command("pddl").description("validate and solve PDDL, export contracts as PDDL, score a model");

  // A reader that has gone, such as `head`, is no reason to stop a run half way.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    process.exitCode = report(error, args.includes("--json"));
  }
  // A tool that ignores its signal would otherwise keep the process alive.
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((end) => stream.write("", end))));
  process.exit();
}

function report(error: unknown, json: boolean): number {
  const fromCommander = error instanceof CommanderError;
  if (fromCommander && error.exitCode === 0) return 0;
  const code = fromCommander ? "usage" : error instanceof SurefootError ? error.code : "internal";
  const message = errorMessage(error);
  if (json) printJson({ error: { code, message } });
  if (process.env.SUREFOOT_DEBUG) console.error(error);
  else if (code === "internal") tell(`surefoot: ${message}\nSet SUREFOOT_DEBUG=1 to see where this came from.`);
  else if (!fromCommander) tell(`surefoot: ${message}`);
  return 2;
}
