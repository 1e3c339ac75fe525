// An assistant's MCP file as a config of ours. Whatever may be a key stays behind, and the config names a variable for it.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { SurefootError } from "../../core/errors.js";
import { isObject, type Json, type JsonObject } from "../../core/json.js";
import { KEY_NAME } from "../../core/secrets.js";
import { fromEditor } from "./editors.js";
import { configFolder } from "./find.js";
import { serverSchema } from "./schema.js";
import { readSource } from "./source.js";
import { listVariables, toVariableName } from "./variables.js";

export type Adopted = {
  mcpServers: Record<string, JsonObject>;
  /** The variables that the config needs: each as the assistant's file spelt it, or as a note of where its value is. */
  env: Record<string, string>;
  /** The key under which that file lists its servers. */
  section: string;
};

const KEPT = ["type", "command", "includeTools", "tools", "excludeTools", "disabledTools"];
const URLS = ["url", "serverUrl", "httpUrl"];
/** A path, a small number or one short word. */
const PLAIN_SETTING = /^(?:(?:[/~.]|[a-z]:\\).*|\d{0,5}|[a-z]{1,12})$/i;

export async function adoptServers(file: string): Promise<Adopted> {
  const source = await readSource(file);
  const config = Object(fromEditor(file, source.value));
  const [folder, env] = [configFolder(file), {}];
  const mcpServers: Adopted["mcpServers"] = {};
  for (const section of ["mcpServers", "servers"]) {
    for (const [name, server] of Object.entries<Json>(isObject(config[section]) ? config[section] : {})) {
      if (isObject(server) && (server.disabled === true || server.enabled === false || isGateway(server))) continue;
      const fault = findFault(server);
      if (fault) throw source.refuse([{ path: [section, name], message: `The server "${name}" ${fault}.` }]);
      const text = JSON.stringify(server).replaceAll(/\$\{workspaceFolder\}/g, () =>
        JSON.stringify(folder).slice(1, -1),
      );
      mcpServers[name] = adoptServer(name, JSON.parse(text), folder, env);
    }
  }
  if (Object.keys(mcpServers).length === 0) throw new SurefootError("usage", `${file} lists no MCP server to guard.`);
  return { mcpServers, env, section: isObject(source.value) && source.value.servers ? "servers" : "mcpServers" };
}

/** An entry from an earlier `init --from`, which would start itself again and again. */
function isGateway({ command, args }: JsonObject): boolean {
  return Array.isArray(args) && args.includes("serve") && /surefoot/i.test(`${command} ${args}`);
}

function findFault(server: Json): string | undefined {
  if (!isObject(server) || !["command", ...URLS].some((key) => typeof server[key] === "string")) {
    return "needs either a command or a url";
  }
  const unknown = Object.keys(server).find((key) => !(key in serverSchema.shape));
  return unknown && `has "${unknown}", which Surefoot cannot honour`;
}

function adoptServer(name: string, server: JsonObject, folder: string, env: Adopted["env"]): JsonObject {
  const take = (value: Json, variable: string, place: string, isKey: (literal: string) => boolean): string => {
    const { variables, literal } = listVariables(String(value));
    // What is left of `Bearer ${TOKEN}` is no key.
    if (!isKey(literal) || (variables.length > 0 && /^\W*(Bearer|Basic|Token)?\W*$/i.test(literal))) {
      Object.assign(env, Object.fromEntries(variables));
      return String(value);
    }
    let free = toVariableName(variable).replace(/^(?=\d)/, "_");
    while (free in env) free += "_";
    env[free] = `<paste ${place} of "${name}">`;
    return `\${${free}}`;
  };
  const each = (key: string, change: (key: string, value: Json) => Json) => {
    const entries = Object.entries(isObject(server[key]) ? server[key] : {});
    return (
      entries.length > 0 && { [key]: Object.fromEntries(entries.map(([one, value]) => [one, change(one, value)])) }
    );
  };
  const url = URLS.map((key) => server[key]).find(Boolean);
  const args = (Array.isArray(server.args) ? server.args.map(String) : []).map((arg, at, all) => {
    const [, flag = all[at - 1]?.match(/^-[^=]*$/)?.[0]] = /^([\w-]+)[=:](?!\/\/)/.exec(arg) ?? [];
    const isNamed = KEY_NAME.test(flag ?? "") && !/^-[^=]*$/.test(arg) && !existsSync(arg);
    return take(arg, `${name}_ARG_${at + 1}`, `argument ${at + 1}`, (text) => isNamed || looksLikeKey(text));
  });
  const cwd = resolve(folder, String(server.cwd ?? "."));
  return {
    ...Object.fromEntries(Object.entries(server).filter(([key]) => KEPT.includes(key))),
    ...(server.command && {
      command: take(server.command, `${name}_COMMAND`, "the command", (text) => /\s/.test(text) && looksLikeKey(text)),
    }),
    ...(url && { url: take(url, `${name}_URL`, "the url", looksLikeKey) }),
    ...(args.length > 0 && { args }),
    ...(!url && cwd !== process.cwd() && { cwd: String(server.cwd).startsWith("$") ? String(server.cwd) : cwd }),
    ...(server.envFile && { envFile: resolve(folder, String(server.envFile)) }),
    ...each("env", (key, value) =>
      take(value, key, `env.${key}`, (text) => KEY_NAME.test(key) || !PLAIN_SETTING.test(text) || looksLikeKey(text)),
    ),
    ...each("headers", (key, value) => take(value, `${name}_${key}`, `headers.${key}`, () => true)),
    ...each("oauth", (key, value) =>
      key === "clientSecret" ? take(value, `${name}_CLIENT_SECRET`, "the client secret", () => true) : value,
    ),
  };
}

/** A URL with a user or a query, a well-known prefix or word, or a long run of letters and digits. */
function looksLikeKey(text: string): boolean {
  if (existsSync(text)) return false;
  const isRandom = (run: string) => run.length >= 32 || (/\d/.test(run) && /[a-z]/i.test(run));
  return (
    /:\/\/[^/]*@|:\/\/.*[?#]|\b(?:[spr]k|gh[a-z]|xox[a-z]|glpat)[-_]|^[^-].*(?:key|passw\w*)\W*[=:]|\bbearer /i.test(
      text,
    ) ||
    (!text.startsWith("-") && /secret|token/i.test(text)) ||
    (text.match(/[a-z\d]{12,}/gi) ?? []).some(isRandom)
  );
}
