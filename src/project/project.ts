// The folder that the CLI works in: its config, its journal, and the runs there.

import { once } from "node:events";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { LIBRARY } from "../agent.js";
import type { Approvals } from "../core/approvals.js";
import { SurefootError } from "../core/errors.js";
import type { RunSettings } from "../core/events.js";
import type { Journal } from "../core/journal.js";
import { type Limits, resolveLimits } from "../core/limits.js";
import type { Model } from "../core/model.js";
import { type Runner, runner } from "../runtime/execution/runner.js";
import type { Purpose } from "../runtime/execution/runs.js";
import type { Strategy } from "../runtime/run.js";
import type { AgentConfig } from "../runtime/scope.js";
import { SESSION_STRATEGIES } from "../runtime/session/engine.js";
import { buildStrategy, needsModel, type Recipe } from "./recipe.js";
import { withRecordOnly } from "./record-only.js";
import { NO_MODEL, Setup, type Skip } from "./setup.js";

export type ProjectFlags = { config?: string; journal?: string; model?: string; json?: boolean; id?: string };

/** `--config` as it was typed, and the folder that it was typed in. */
type Origin = { config?: string; folder?: string };

export type Project = {
  folder: string;
  /** The part of a new run's recipe by which any folder finds its config. */
  origin: Origin;
  /** That of the agent which a config module exports. */
  strategy?: Strategy;
  limits?: Partial<Limits>;
  approvals?: Approvals;
  /** `undefined` if there is no config. */
  policy?: Setup["policy"];
  /** Opened on first use, so that a command which needs none leaves nothing behind. */
  journal(): Promise<Journal>;
  /** Carries any run of the journal on, with the strategy of its recipe. Start one with `{ recipe, askBeforeWrites }`. */
  runner(): Promise<Runner>;
  /** Whether this process lacks the run's tools or its loop, so that the runner records a decision and runs nothing. */
  onlyRecords(id: string): Promise<boolean>;
  /** The config's tools and probes. */
  agentConfig(): Promise<AgentConfig>;
  /** The tools and the model of the run with these settings, to write a routine from it. */
  resolveWriter(settings: RunSettings): Promise<{ agentConfig: AgentConfig; limits?: Partial<Limits> }>;
  /** The model that the flags, the config or the environment name. */
  model(): Promise<Model | undefined>;
  close(): Promise<void>;
};

/** `skip` names sections of the config that are not read. */
export async function openProject(flags: ProjectFlags, skip?: Skip): Promise<Project> {
  const folder = process.cwd();
  const own = await Setup.read(folder, flags.config, skip);
  const others = new Map<string, Promise<Setup>>();
  let opened: Promise<Journal> | undefined;
  let verbs: Runner | undefined;

  /** A run keeps the config that it was started with, unless this command names another. */
  function loadSetup(origin: Origin): Setup | Promise<Setup> {
    if (origin.config === undefined || flags.config !== undefined) return own;
    const config = locate(origin.config, origin.folder);
    const setup = others.get(config) ?? Setup.read(folder, config);
    others.set(config, setup);
    return setup;
  }

  function locate(config: string, typedIn = folder): string {
    // On a worker's machine, or in a project that has moved, only the path as it was typed leads to the config.
    const first = resolve(typedIn, config);
    return existsSync(first) ? first : config;
  }

  async function onlyRecords(id: string): Promise<boolean> {
    const [start] = await (await journal()).read(id);
    if (start?.type !== "start") return false;
    const {
      strategy,
      config,
      folder: typedIn = folder,
    } = (start.settings.recipe ?? {}) as Origin & { strategy?: string };
    if (SESSION_STRATEGIES.includes(strategy)) return true;
    if (strategy === LIBRARY) return !own.isModule;
    if (flags.config !== undefined) return false;
    return config === undefined ? own.folder === undefined && typedIn !== folder : !existsSync(locate(config, typedIn));
  }

  async function resolveRun(settings: RunSettings, purpose?: Purpose) {
    const recipe = (settings.recipe?.strategy === LIBRARY ? {} : (settings.recipe ?? {})) as Recipe;
    const setup = await loadSetup(recipe);
    // Under any other strategy than its own, a run could make its writes again.
    const face = settings.recipe?.strategy;
    if (SESSION_STRATEGIES.includes(face)) {
      const owner = face === "gateway" ? "a client of the gateway" : `an app that uses ${face}()`;
      throw new SurefootError("usage", `This run belongs to ${owner}. Resume it there.`);
    }
    if (settings.recipe?.strategy === LIBRARY && !setup.isModule) {
      throw new SurefootError("usage", "A program started this run. Give --config a module that exports its agent.");
    }
    const isNewGoal = purpose === "reply" && (recipe.plan ?? recipe.program) !== undefined;
    const needed = isNewGoal || (purpose !== "retry" && (await needsModel(recipe, settings, setup.options.strategy)));
    const named = setup.model(flags.model ?? recipe.model);
    // A saved plan must not fail for want of a key that it never uses.
    const model = await (needed ? named : named.catch(() => undefined));
    if (needed && !model)
      throw new SurefootError("config", `${isNewGoal ? "A reply to this run is a new goal. " : ""}${NO_MODEL}`);
    if (needed && model && "load" in model && typeof model.load === "function") await model.load();
    const strategy = await buildStrategy(recipe, setup.options.strategy);
    return {
      agentConfig: { ...(await setup.agentConfig()), model },
      strategy,
      limits: resolveLimits(setup.options.limits),
      approvals: setup.options.approvals ?? {},
    };
  }

  /** A server or a download can take minutes to start, and Ctrl-C must not wait for it. */
  async function resolveUnlessStopped(settings: RunSettings, signal?: AbortSignal, purpose?: Purpose) {
    if (!signal) return resolveRun(settings, purpose);
    const done = new AbortController();
    const stopped = once(signal, "abort", { signal: done.signal }).then(() => {
      throw new SurefootError("usage", "Stopped before anything was done.");
    });
    return Promise.race([resolveRun(settings, purpose), stopped]).finally(() => done.abort());
  }

  function journal(): Promise<Journal> {
    const place = flags.journal ?? own.journalPlace ?? own.options.journal ?? process.env.SUREFOOT_JOURNAL;
    opened ??= place ? openJournal(place) : openDefaultJournal();
    return opened;
  }

  async function openDefaultJournal(): Promise<Journal> {
    const { defaultJournal } = await import("./default-journal.js");
    // `--id` names a run of this config, never one of another.
    const followsLinks = flags.config === undefined && (flags.id === undefined || own.folder === undefined);
    return defaultJournal({ current: folder, home: own.folder ?? folder, followsLinks });
  }

  return {
    folder,
    origin: { config: flags.config, folder },
    strategy: own.options.strategy,
    limits: own.options.limits,
    approvals: own.options.approvals,
    policy: own.policy,
    journal,
    onlyRecords,
    async runner() {
      const options = {
        journal: await journal(),
        limits: resolveLimits(),
        trace: own.options.trace,
        resolveRun: resolveUnlessStopped,
      };
      verbs ??= withRecordOnly(runner(options), options.journal, onlyRecords, own.options.approvals);
      return verbs;
    },
    agentConfig: () => own.agentConfig(),
    async resolveWriter(settings) {
      const recipe = (settings.recipe ?? {}) as Recipe;
      const setup = await loadSetup(recipe);
      const model = await setup.model(flags.model ?? recipe.model);
      if (!model) throw new SurefootError("config", NO_MODEL);
      return { agentConfig: { ...(await setup.agentConfig()), model }, limits: setup.options.limits };
    },
    model: () => own.model(flags.model),
    async close() {
      await Promise.allSettled([own, ...others.values()].map(async (setup) => (await setup).close()));
      await opened?.then((one) => one.close()).catch(() => {});
    },
  };
}

async function openJournal(place: string | Journal): Promise<Journal> {
  if (typeof place !== "string") return place;
  if (/^postgres(ql)?:\/\//.test(place)) return (await import("../adapters/postgres/index.js")).postgres(place);
  return (await import("../adapters/sqlite/index.js")).sqlite(resolve(place));
}
