import { SurefootError } from "../../core/errors.js";
import type { Model } from "../../core/model.js";
import { checkOptionNames, whole } from "../../core/options.js";
import type { Strategy } from "../../runtime/run.js";

export type PlanOptions = {
  /** A saved plan, as Markdown. Without it the model writes one. */
  text?: string;
  /** Works on each open step. The default is `react()`. */
  each?: Strategy;
  /** Lets a model revise a saved plan when a step fails. */
  repair?: boolean;
  /** How often a plan may be revised. */
  revisions?: number;
  /** Whether a plan waits for a user before it runs. By default a model's plan does if it writes and writes ask first. */
  review?: boolean;
  /** The model that writes and revises the plan. */
  model?: Model;
};

export type PlanOnlyOptions = {
  /** The model that writes the plan. */
  model?: Model;
  /** Tools that the plan must call, and facts that must hold at its end. */
  require?: string[];
};

// The work is loaded on first use, so that importing the library loads no parser.

/** Runs a plan that is checked first: a saved one, or one that the model writes and revises when a step fails. */
export function plan(options: PlanOptions = {}): Strategy {
  const { revisions = 3, text } = options;
  checkOptionNames("plan has no option", options, ["text", "each", "repair", "revisions", "review", "model"]);
  whole("plan's revisions", revisions, 0);
  if (text !== undefined && typeof text !== "string") {
    throw new SurefootError("config", 'plan\'s text must be a string. Read a file with readFile(path, "utf8").');
  }
  return async (run) => (await run.track(import("./runner.js"))).arrange(run, { ...options, revisions });
}

/** Plan mode: explores with reads, asks the user what is unclear, and answers with a checked plan. It runs no step. */
export function planOnly(options: PlanOnlyOptions = {}): Strategy {
  checkOptionNames("planOnly has no option", options, ["model", "require"]);
  return async (run) => (await run.track(import("./runner.js"))).planAlone(run, options);
}
