// `surefoot pddl …`. Starting up is most of the time that a small problem takes, so each command loads only its own code.
import { type Command, type Flags, Mistake, print, tell } from "./command.js";

// Importing a built-in module would load everything that it exports lazily.
const { parseArgs } = process.getBuiltinModule("node:util");

const COMMANDS = new Map<string, () => Promise<{ command: Command }>>([
  ["solve", () => import("./solve.js")],
  ["validate", () => import("./validate.js")],
  ["export", () => import("./export.js")],
  ["eval", () => import("./eval.js")],
]);

const HELP = `Usage: surefoot pddl COMMAND

  solve DOMAIN PROBLEM           find a plan, or prove that there is none
  validate DOMAIN PROBLEM PLAN   say whether a plan is valid, and if not, why
  export                         write the tools' contracts as PDDL for other planners
  eval DOMAIN PROBLEM...         score a model's plans as PlanBench does

Every command takes --json and --help.`;

/** Gives the exit code: 0 for a yes, 1 for a no, 2 for a wrong argument or file. */
export async function main([name = "", ...args]: string[]): Promise<number> {
  const json = name === "--json" || args.includes("--json");
  try {
    if (["--help", "-h", "help"].includes(name)) return help(HELP, json);
    const load = COMMANDS.get(name);
    if (!load) throw new Mistake(`${name ? `There is no command "pddl ${name}".` : "Name a command."}\n\n${HELP}`);
    const { command } = await load();
    const { values, positionals } = parse(command, args);
    if (values.help) return help(command.help, json);
    const [least, most] = command.files;
    if (positionals.length < least || positionals.length > most) throw new Mistake(command.help.split("\n")[0]);
    const { exit, value, text } = await command.run(positionals, values as Flags);
    print(json ? JSON.stringify(value) : text);
    return exit;
  } catch (error) {
    if (!(error instanceof Error && ["Mistake", "SurefootError"].includes(error.name))) throw error;
    tell(error.message);
    if (json)
      print(JSON.stringify({ error: { code: "code" in error ? error.code : "usage", message: error.message } }));
    return 2;
  }
}

function parse(command: Command, args: string[]) {
  const common = { json: { type: "boolean" }, help: { type: "boolean", short: "h" } } as const;
  try {
    return parseArgs({ args, options: { ...command.options, ...common }, allowPositionals: true });
  } catch (error) {
    throw new Mistake(`${(error as Error).message.split(". To specify")[0]}\n\n${command.help}`);
  }
}

function help(text: string, json: boolean): number {
  print(json ? JSON.stringify({ help: text }) : text);
  return 0;
}
