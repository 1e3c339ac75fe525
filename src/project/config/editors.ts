// The MCP files of editors and desktop assistants. They hold much that is not ours, and spell some of ours otherwise.
import { basename, dirname, resolve } from "node:path";
import { distance } from "fastest-levenshtein";
import { isObject, type Json, type JsonObject } from "../../core/json.js";
import { configSchema, serverSchema } from "./schema.js";

/** Keys that mean a restriction in their own app. Ignoring one would run the server with less protection. */
const RESTRICTIONS = ["sandboxEnabled"];

/** The file as a config of ours. A key that looks like a slip for one of ours stays, and is then refused. */
export function fromEditor(file: string, written: unknown): unknown {
  if (!isObject(written)) return written;
  const config = keepOurs(written, Object.keys(configSchema.shape));
  // An app's general settings have a `model`, `tools` and `instructions` of their own.
  if (/^(settings|opencode|\.claude\.)/i.test(basename(file))) {
    for (const key of ["model", "instructions", "version"]) delete config[key];
    config.tools = filter(written.tools, (name, value) => isObject(value) && !/^(shell|sandbox)$/.test(name));
  }
  const mcp = isObject(written.mcp) ? written.mcp : {};
  const { allowed, excluded } = mcp;
  const isOn = (name: string) =>
    !(Array.isArray(excluded) && excluded.includes(name)) && (!Array.isArray(allowed) || allowed.includes(name));
  // Zed, VS Code's settings and opencode.
  config.servers ??= written.context_servers ?? mcp.servers ?? filter(mcp, (_, value) => isObject(value));
  for (const section of ["mcpServers", "servers"]) {
    if (!isObject(config[section])) continue;
    const servers = Object.entries(config[section]).filter(([name]) => isOn(name));
    config[section] = Object.fromEntries(
      servers.map(([name, one]) => [name, isObject(one) ? toServer(respell(file, one)) : one]),
    );
  }
  return config;
}

/** Gemini's and Copilot's `$NAME`, and opencode's `{env:NAME}`, as `${NAME}`. */
function respell(file: string, server: JsonObject): JsonObject {
  const isBare = /^\.(gemini|qwen|copilot)$/.test(basename(dirname(resolve(file))));
  const variable = isBare ? /(?<!\$)\$([A-Za-z_]\w*)/g : /(?<!\$)\{env:(\w+)\}/g;
  return JSON.parse(JSON.stringify(server).replace(variable, (_, name) => `\${${name}}`));
}

function toServer(written: JsonObject): JsonObject {
  const { command, environment, oauth, auth, ...rest } = written;
  const server = keepOurs(rest, [...Object.keys(serverSchema.shape), ...RESTRICTIONS.filter((key) => written[key])]);
  if (typeof command === "string") server.command = command;
  if (Array.isArray(command)) Object.assign(server, { command: command[0], args: command.slice(1) });
  if (isObject(command)) Object.assign(server, { command: command.path, args: command.args, env: command.env ?? {} });
  if (environment) server.env = environment;
  const client = isObject(auth) ? { clientId: auth.CLIENT_ID, clientSecret: auth.CLIENT_SECRET, ...auth } : oauth;
  server.oauth = filter(client as Json, (key) => key in serverSchema.shape.oauth.unwrap().shape);
  return filter(server, (_, value) => value !== null);
}

function keepOurs(written: JsonObject, ours: string[]): JsonObject {
  const letters = (key: string) => [...key].sort().join("");
  const isSlip = (key: string, our: string) => distance(key, our) <= 1 || letters(key) === letters(our);
  // OpenCode's `mode` is no slip for `model`.
  return filter(written, (key) => key !== "mode" && ours.some((our) => isSlip(key.toLowerCase(), our.toLowerCase())));
}

function filter(value: Json | undefined, keeps: (key: string, value: Json) => boolean): JsonObject {
  return Object.fromEntries(Object.entries(isObject(value) ? value : {}).filter(([key, part]) => keeps(key, part)));
}
