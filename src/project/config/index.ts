// surefoot.json and surefoot.yaml, and the MCP files of desktop assistants and editors.

import { resolve } from "node:path";
import type { McpServer } from "../../adapters/mcp/index.js";
import { type ModelSpec, settingsOf } from "../../adapters/models/settings.js";
import type { Approvals } from "../../core/approvals.js";
import type { Contract, Probe } from "../../core/contracts.js";
import { errorMessage } from "../../core/errors.js";
import { readText } from "../../core/files.js";
import { isObject, type JsonObject } from "../../core/json.js";
import type { Limits } from "../../core/limits.js";
import type { Prices } from "../../core/prices.js";
import { places } from "../../core/with-contracts.js";
import { fromEditor } from "./editors.js";
import { contractFaults, schemaFaults } from "./faults.js";
import { configFolder, isEditorFile } from "./find.js";
import { resolveJournal } from "./journal.js";
import { configSchema, type WrittenServer } from "./schema.js";
import { type Fault, type Path, readSource } from "./source.js";
import { type Environment, expand } from "./variables.js";

export { withContracts } from "../../core/with-contracts.js";
export { findConfig } from "./find.js";
export { configJsonSchema, configSchema } from "./schema.js";

/** A config with its variables filled in and its paths made absolute. */
export type Config = {
  /** What the config's paths start from: its own folder, or the project's for an editor's file. */
  folder: string;
  model?: ModelSpec;
  instructions?: string;
  providerOptions?: Record<string, JsonObject>;
  prices?: Prices;
  mcpServers: Record<string, McpServer>;
  tools: Record<string, Contract>;
  probes: Record<string, Probe>;
  approvals?: Approvals;
  limits: Partial<Limits>;
  /** The path of a SQLite file, or a `postgres://` URL. */
  journal?: string;
  /** The folder of saved plans and programs that become tools. */
  routines?: string;
};

/** The sections in `skip` are not read, so the variables that they name need not be set. */
export async function readConfig(
  file: string,
  env: Environment = process.env,
  skip: readonly string[] = [],
): Promise<Config> {
  const source = await readSource(file);
  const folder = configFolder(file);
  const written = isEditorFile(file) ? fromEditor(file, source.value) : source.value;
  const wanted = isObject(written)
    ? Object.fromEntries(Object.entries(written).filter(([key]) => !skip.includes(key)))
    : written;
  const expanded = expand(wanted, env, folder);
  if (expanded.faults.length > 0) throw source.refuse(expanded.faults);
  const { data, error } = configSchema.safeParse(expanded.value);
  if (error) throw source.refuse(schemaFaults(error.issues));

  const { model, instructions, providerOptions, prices, probes = {}, approvals, limits = {} } = data;
  const section = data.contracts ? "contracts" : "tools";
  const tools = data[section] ?? {};
  const faults: Fault[] = contractFaults(section, tools, probes);
  if (data.contracts && data.tools)
    faults.push({ path: [section], message: '"contracts" is another name for "tools". Keep one.' });
  const at = async <T>(path: Path, read: () => T) => {
    try {
      return await read();
    } catch (cause) {
      faults.push({ path, message: errorMessage(cause) });
    }
  };
  await at(["model"], () => model && settingsOf(model));
  const journal = await at(["journal"], () => data.journal && resolveJournal(data.journal, folder));
  const mcpServers: Config["mcpServers"] = {};
  for (const key of ["mcpServers", "servers"] as const) {
    for (const [name, written] of Object.entries(data[key] ?? {})) {
      const server = written.disabled ? undefined : await at([key, name], () => serverOf(name, written, folder));
      if (server) mcpServers[name] = server;
    }
  }
  if (faults.length > 0) throw source.refuse(faults);
  for (const [name, contract] of Object.entries(tools)) places.set(contract, source.locate([section, name]));
  return {
    folder,
    model,
    instructions,
    providerOptions,
    prices,
    mcpServers,
    tools,
    probes,
    approvals,
    limits,
    journal,
    routines: data.routines && resolve(folder, data.routines),
  };
}

async function serverOf(name: string, written: WrittenServer, folder: string): Promise<McpServer> {
  const { command, args, envFile, cwd = ".", headers, oauth, type, tools } = written;
  const includeTools = written.includeTools ?? (tools?.includes("*") ? undefined : tools);
  const url = written.url ?? written.serverUrl ?? written.httpUrl;
  const chosen = { includeTools, excludeTools: [...(written.excludeTools ?? []), ...(written.disabledTools ?? [])] };
  if (url && !command) return { url, headers, oauth, type: type && (type === "sse" ? "sse" : "http"), ...chosen };
  if (url || !command) throw new Error(`The server "${name}" needs either a command or a url.`);
  const fromFile = envFile ? await readEnvFile(resolve(folder, envFile)) : {};
  return { command, args, env: { ...fromFile, ...written.env }, cwd: resolve(folder, cwd), ...chosen };
}

async function readEnvFile(file: string): Promise<Record<string, string>> {
  // `node:util` is slow to import, and few configs name an env file.
  const { parseEnv } = await import("node:util");
  return parseEnv(await readText(file, 1)) as Record<string, string>;
}
