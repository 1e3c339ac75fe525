// A config, whether a file of settings or a module that exports an agent, as what a run works with.
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { AGENT_OPTIONS, type AgentOptions, resolveAgent } from "../agent.js";
import { errorMessage, SurefootError } from "../core/errors.js";
import type { Model } from "../core/model.js";
import type { AgentConfig } from "../runtime/scope.js";
import { findConfig } from "./config/find.js";
import type { Config } from "./config/index.js";
import { readJournalOnly } from "./config/journal.js";

const MODULES = ["surefoot.config.mjs", "surefoot.config.js", "surefoot.config.ts"];

export const NO_MODEL = `No model is named. Name one with --model, with SUREFOOT_MODEL, or as "model" in surefoot.yaml:
  anthropic:NAME, openai:NAME or google:NAME with its key in the environment, or local for an embedded model;
  in the config also { baseURL: "http://localhost:11434/v1", name: qwen3 } for any OpenAI-compatible endpoint.`;

/** The sections of a config that are not read. */
export type Skip = readonly string[] | "all-but-journal";

/** Servers and models are opened on first use, and once. */
export class Setup {
  readonly options: AgentOptions;
  /** Where the config is, if there is one. */
  readonly folder: string | undefined;
  readonly #config: Config | undefined;
  readonly #models = new Map<string, Promise<Model>>();
  readonly #closing = new AbortController();
  #agentConfig: Promise<AgentConfig> | undefined;
  #closeServers: (() => Promise<void>) | undefined;

  private constructor(options: AgentOptions, folder?: string, config?: Config) {
    this.options = options;
    this.folder = folder;
    this.#config = config;
  }

  /** With no file named, the folder's own config is used, if it has one. */
  static async read(folder: string, named?: string, skip: Skip = []): Promise<Setup> {
    const modules = MODULES.map((name) => join(folder, name)).filter((path) => existsSync(path));
    const [file, another] = named ? [named] : [findConfig(folder), ...modules].filter((path) => path !== undefined);
    if (file === undefined) return new Setup({});
    if (another !== undefined) {
      const both = `${basename(file)} and ${basename(another)}`;
      throw new SurefootError("config", `There are both ${both}. Keep one, or choose with --config.`);
    }
    if (/\.[cm]?[jt]s$/i.test(file)) {
      const options = await exportedBy(resolve(folder, file));
      const home = dirname(resolve(folder, file));
      return new Setup(options.routines ? { ...options, routines: resolve(home, options.routines) } : options, home);
    }
    const config = await loadConfig(file, skip);
    const { instructions, routines, providerOptions, prices, probes, approvals, limits } = config;
    return new Setup(
      { instructions, routines, providerOptions, prices, probes, approvals, limits },
      config.folder,
      config,
    );
  }

  /** Whether it is a module's agent, with a strategy of its own. */
  get isModule(): boolean {
    return this.#config === undefined && Object.keys(this.options).length > 0;
  }

  get journalPlace(): string | undefined {
    return this.#config?.journal;
  }

  /** The servers, tools and rules as the config gives them, for a caller that starts the servers itself. */
  get policy() {
    if (this.folder === undefined) return undefined;
    const { tools, contracts, probes, approvals, limits, trace, routines } = this.options;
    return {
      servers: this.#config?.mcpServers,
      tools,
      contracts: this.#config?.tools ?? contracts,
      probes,
      approvals,
      limits,
      trace,
      routines,
    };
  }

  /** The tools and probes, with no model. */
  agentConfig(): Promise<AgentConfig> {
    this.#agentConfig ??= this.#connect().catch((error) => {
      // A server that lives on, such as the web app, can try again.
      this.#agentConfig = undefined;
      throw error;
    });
    return this.#agentConfig;
  }

  /** The model that is named, or else the config's, or else that of SUREFOOT_MODEL. */
  async model(named?: string): Promise<Model | undefined> {
    if (named === undefined && this.options.model) return this.options.model;
    const spec = named ?? this.#config?.model ?? process.env.SUREFOOT_MODEL;
    if (!spec) return undefined;
    const { modelFrom } = await import("../adapters/models/index.js");
    const key = JSON.stringify(spec);
    const model = this.#models.get(key) ?? modelFrom(spec);
    this.#models.set(key, model);
    return model;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#agentConfig?.catch(() => {});
    await this.#closeServers?.();
  }

  async #connect(): Promise<AgentConfig> {
    if (!this.#config) return resolveAgent(this.options);
    const { mcpServers, tools: contracts } = this.#config;
    await this.#closeServers?.();
    const servers =
      Object.keys(mcpServers).length > 0
        ? await (await import("../adapters/mcp/index.js")).mcp(mcpServers, { signal: this.#closing.signal })
        : undefined;
    this.#closeServers = servers?.close;
    return resolveAgent({ ...this.options, tools: servers?.tools, contracts });
  }
}

async function loadConfig(file: string, skip: Skip): Promise<Config> {
  const readWhole = async (except: readonly string[]) =>
    (await import("./config/index.js")).readConfig(file, process.env, except);
  if (skip !== "all-but-journal") return readWhole(skip);
  return (await readJournalOnly(file)) ?? readWhole([]);
}

async function exportedBy(file: string): Promise<AgentOptions> {
  if (!existsSync(file)) throw new SurefootError("config", `Cannot read ${file}: there is no such file.`);
  const exported = await import(pathToFileURL(file).href).catch((cause) => {
    const line = new RegExp(`${basename(file).replace(/\W/g, "\\$&")}(:\\d+)`).exec(String(cause?.stack))?.[1] ?? "";
    throw new SurefootError("config", `${file}${line}: ${errorMessage(cause)}`, { cause });
  });
  const agents = [exported.default, ...Object.values(exported)].filter((one) => Object(one)[AGENT_OPTIONS]);
  if (agents.length === 0)
    throw new SurefootError("config", `${file} exports no agent. Write: export default agent({ … })`);
  return agents[0][AGENT_OPTIONS];
}
