// `login`: OAuth for an MCP server.
import type { Command } from "commander";
import { SurefootError } from "../core/errors.js";
import { suggest } from "../core/nearest.js";
import { print, printJson, tell } from "./terminal.js";

export function register(program: Command): void {
  program
    .command("login")
    .description("sign in to an MCP server that uses OAuth")
    .argument("<server>", "its name in the config")
    .option("--forget", "delete its stored tokens")
    .action(async function (this: Command, name: string) {
      const { config, forget, json } = this.optsWithGlobals();
      const { findConfig, readConfig } = await import("../project/config/index.js");
      const file = config ?? findConfig(".");
      const servers = Object.entries(file ? (await readConfig(file)).mcpServers : {});
      const remote = new Map(servers.flatMap(([key, server]) => ("url" in server ? [[key, server]] : [])));
      const server = remote.get(name);
      if (!server) {
        const hint = suggest(name, [...remote.keys()]);
        throw new SurefootError("usage", `The config has no server "${name}" with a url.${hint}`);
      }
      const { login, logout } = await import("../adapters/mcp/login.js");
      if (forget) logout(server);
      else await login(server, (url) => tell(`Open this address in a browser to sign in:\n${url}`));
      if (json) printJson({ server: name, signedIn: !forget });
      else print(forget ? `Forgot the login for "${name}".` : `Signed in to "${name}".`);
    });
}
