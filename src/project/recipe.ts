// How the CLI, the web app and the worker start a run, and rebuild its strategy.
import { basename } from "node:path";
import { SurefootError } from "../core/errors.js";
import type { RunSettings } from "../core/events.js";
import { type JsonObject, toJson } from "../core/json.js";
import type { RunOptions } from "../runtime/execution/runner.js";
import type { Strategy } from "../runtime/run.js";

const STRATEGIES = {
  react: async () => (await import("../strategies/react/index.js")).react(),
  plan: async () => (await import("../strategies/plan/index.js")).plan(),
  hybrid: async () => (await import("../strategies/hybrid/index.js")).hybrid(),
  program: async () => (await import("../strategies/program/index.js")).program(),
  formal: async () => (await import("../strategies/formal/index.js")).formal(),
  grounded: async () => (await import("../strategies/grounded/index.js")).grounded(),
  auto: async () => (await import("../strategies/auto/index.js")).auto(),
} satisfies Record<string, () => Promise<Strategy>>;

export const STRATEGY_NAMES = Object.keys(STRATEGIES) as (keyof typeof STRATEGIES)[];

/** A stored format: it is kept in the run's start, so that any process can resume the run. */
export type Recipe = {
  strategy?: keyof typeof STRATEGIES;
  /** The text of a saved plan, program or flowchart. */
  plan?: string;
  program?: string;
  workflow?: string;
  /** Plan mode, and the file that its plan goes to. */
  planOnly?: { require: string[]; file?: string; force?: boolean };
  repair?: boolean;
  verify?: boolean;
  /** The most trials. */
  reflect?: number;
  /** Whose lessons the run uses. */
  scope?: string;
  until?: string;
  untilSeconds?: number;
  /** How many programs vote. */
  votes?: number;
  /** The `--model` and `--config` that it was started with. */
  model?: string;
  config?: string;
  /** The folder that it was started in, where `config` is looked for first. */
  folder?: string;
};

/** A new run as a user asks for it. `file` is where its plan or program came from, and `yes` is `--yes`. */
export type NewRun = Pick<RunOptions, "id" | "input" | "require"> & { goal?: string; file?: string; yes?: boolean };

/** The goal and the options to give a runner. A saved plan needs no goal: its heading is one. */
export async function prepareRun(recipe: Recipe, { goal, file, id, input, require, yes }: NewRun) {
  const { plan, program } = recipe;
  const heading = !goal && plan && (await import("../languages/plan/read.js")).readPlan(plan).goal;
  const untitled = (plan ?? program) === undefined ? "" : `Run ${file ? basename(file) : "the plan"}`;
  const options = { id, input, require, askBeforeWrites: !yes, recipe: toJson(recipe) as JsonObject };
  return { goal: goal ?? (heading || untitled), options };
}

/** `own` is the strategy of an agent that a config module exports. */
export async function buildStrategy(recipe: Recipe, own?: Strategy): Promise<Strategy> {
  let strategy = await innermost(recipe, own);
  if (recipe.verify) strategy = (await import("../strategies/verify/index.js")).verify(strategy);
  if (recipe.until !== undefined) {
    strategy = (await import("../strategies/until/index.js")).until(strategy, recipe.until, {
      seconds: recipe.untilSeconds,
    });
  }
  if (!recipe.reflect) return strategy;
  return (await import("../strategies/reflect/index.js")).reflect(strategy, {
    trials: recipe.reflect,
    scope: recipe.scope,
  });
}

async function innermost(recipe: Recipe, own?: Strategy): Promise<Strategy> {
  const { strategy, plan, program: text, workflow, planOnly, repair, votes } = recipe;
  if (text !== undefined || strategy === "program") {
    const { program, programOnly, sharedBy } = await import("../strategies/program/index.js");
    return planOnly ? programOnly(sharedBy(own)) : program({ ...sharedBy(own), text, repair, votes });
  }
  if (planOnly) return (await import("../strategies/plan/index.js")).planOnly({ require: planOnly.require });
  if (plan !== undefined) return (await import("../strategies/plan/index.js")).plan({ text: plan, repair });
  if (workflow !== undefined) return (await import("../strategies/workflow/index.js")).workflow({ text: workflow });
  if (strategy === undefined) return own ?? STRATEGIES.react();
  if (Object.hasOwn(STRATEGIES, strategy)) return STRATEGIES[strategy]();
  throw new SurefootError("usage", `There is no strategy "${strategy}". Use one of: ${STRATEGY_NAMES.join(", ")}.`);
}

/** Whether the run is sure to ask a model, so that the lack of one is better found before it starts. */
export async function needsModel(recipe: Recipe, { require }: RunSettings, own?: Strategy): Promise<boolean> {
  const { strategy, plan, program, workflow, planOnly, repair, verify, reflect } = recipe;
  if (repair || verify || reflect || planOnly || workflow !== undefined) return true;
  if (program !== undefined) return false;
  if (plan === undefined) return strategy === undefined ? !own : !(/formal|auto/.test(strategy) && require.length > 0);
  const { everyStep, parsePlan } = await import("../languages/plan/steps.js");
  const { steps, problems } = parsePlan(plan);
  return problems.length === 0 && [...everyStep(steps)].some(({ kind }) => kind === "open");
}
