import { SurefootError } from "../../core/errors.js";
import type { Model } from "../../core/model.js";
import { checkOptionNames, rejectUnknownKeys, whole } from "../../core/options.js";
import type { ProgramLimits } from "../../languages/program/machine/meter.js";
import type { PureFunction } from "../../languages/program/perform.js";
import type { Strategy } from "../../runtime/run.js";

export type ProgramOptions = {
  /** A saved program. Without it the model writes one. */
  text?: string;
  /** How many programs are sampled when the first writes nothing. The most common result wins. */
  votes?: number;
  /** Pure functions from JSON to JSON that programs may call, alone or with words for the model. */
  functions?: Record<string, PureFunction | { description: string; run: PureFunction }>;
  /** The model that writes and repairs the program. `ask` consults the agent's own. */
  model?: Model;
  /** Whether a program waits for a user before it runs. By default a model's does if it writes and writes ask first. */
  review?: boolean;
  /** Lets a model repair a saved program. */
  repair?: boolean;
  /** How often a program may be repaired after a fault. */
  revisions?: number;
  limits?: Partial<ProgramLimits>;
};

export type Settings = Omit<ProgramOptions, "functions"> & {
  /** A first draft. Its literals are trusted, so it may quote a result only where no tool has `trusted` arguments. */
  draft?: string;
  votes: number;
  revisions: number;
  functions: Record<string, { description?: string; run: PureFunction }>;
};

// The work is loaded on first use, so that importing the library loads no parser.

/** Runs a program that is written before any result is read: results may fill in values, and cannot add an action. */
export function program(options: ProgramOptions = {}): Strategy {
  const settings = toSettings(options);
  const strategy: Strategy = async (run) => (await run.track(import("./runner.js"))).follow(run, settings);
  return Object.assign(strategy, { [SHARED]: { functions: options.functions, limits: options.limits } });
}

/** As `program()`, with the first draft already written. */
export function programFrom(draft: string | undefined, options: ProgramOptions = {}): Strategy {
  return async (run) => (await run.track(import("./runner.js"))).follow(run, { ...toSettings(options), draft });
}

const SHARED = Symbol.for("surefoot.program");

/** What the CLI's programs take over from a config module whose strategy is `program(…)`. */
export function sharedBy(strategy: Strategy | undefined): Pick<ProgramOptions, "functions" | "limits"> {
  return (strategy && Reflect.get(strategy, SHARED)) ?? {};
}

/** Answers with the text of a checked program, to be saved, and runs none of it. */
export function programOnly(options: Pick<ProgramOptions, "model" | "functions"> = {}): Strategy {
  const settings = toSettings(options);
  return async (run) => (await run.track(import("./runner.js"))).writeAlone(run, settings);
}

const KEYS = ["text", "votes", "functions", "model", "review", "repair", "revisions", "limits"];

function toSettings(options: ProgramOptions): Settings {
  const { text, votes = 1, revisions = 3 } = options;
  checkOptionNames("program has no option", options, KEYS);
  rejectUnknownKeys("A program has no limit", options.limits ?? {}, ["steps", "memory", "calls"]);
  if (text !== undefined && typeof text !== "string") {
    throw new SurefootError("config", 'program\'s text must be a string. Read a file with readFile(path, "utf8").');
  }
  for (const [name, most] of Object.entries(options.limits ?? {})) whole(`program's limits.${name}`, most, 1);
  const functions = Object.entries(options.functions ?? {}).map(([name, given]) => {
    const described = typeof given === "function" ? { run: given } : given;
    if (/^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(name) && typeof described?.run === "function")
      return [name, described];
    throw new SurefootError("config", `program's function "${name}" must be a function, with a name such as slugify.`);
  });
  return {
    ...options,
    votes: whole("program's votes", votes, 1, 25),
    revisions: whole("program's revisions", revisions, 0, 100),
    functions: Object.fromEntries(functions),
  };
}
