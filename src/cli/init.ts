import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { SurefootError } from "../core/errors.js";
import { print, printJson, tell } from "./terminal.js";

const SCHEMA = "surefoot.schema.json";

const STARTERS = {
  "surefoot.yaml": `# yaml-language-server: $schema=./${SCHEMA}
version: 1

# A saved plan needs no model. For a goal in your own words, name one:
# model: anthropic:NAME
# model: { baseURL: "http://localhost:11434/v1", name: qwen3, window: 32000 }

mcpServers:
  files: # reads and writes in this folder only; npx fetches it on first use
    command: npx
    args: [-y, "@modelcontextprotocol/server-filesystem", .]

tools:
  write_file: { trusted: [path] } # a path that you did not give waits for you
`,
  "plan.md": `# Keep a list of this folder's files

- [ ] See what is here
  - id: listing
  - call: \`list_directory({ path: "." })\`
- [ ] Save the list
  - call: \`write_file({ path: "surefoot-listing.txt", content: listing.content })\`
`,
};

export function register(program: Command): void {
  program
    .command("init")
    .description("write a config and a plan to start from")
    .option("--schema", `write only ${SCHEMA}, with which editors complete a config`)
    .option("--from <file>", "take the servers of an assistant's MCP config, to guard them with surefoot serve")
    .action(async function (this: Command) {
      const { schema, from, json } = this.optsWithGlobals();
      const { configJsonSchema, findConfig } = await import("../project/config/index.js");
      const taken =
        schema && !from
          ? undefined
          : (findConfig(".") ?? ["surefoot.config.mjs", ...(from ? [] : ["plan.md"])].find(existsSync));
      if (taken) throw new SurefootError("usage", `${taken} exists already, so nothing was written.`);
      const adopted = from === undefined ? undefined : await adopt(from);
      const files = {
        ...(adopted?.files ?? (!schema && STARTERS)),
        [SCHEMA]: `${JSON.stringify(configJsonSchema(), null, 2)}\n`,
      };
      for (const [name, text] of Object.entries(files)) await writeFile(name, text);
      if (json) printJson({ written: Object.keys(files), entry: adopted?.entry });
      else if (adopted) {
        tell(`Wrote ${Object.keys(files).join(", ")}. In ${from}, put this in place of the servers:`);
        print(JSON.stringify(adopted.entry, null, 2));
      } else print(`Wrote ${Object.keys(files).join(", ")}.${schema ? "" : "\nNext: surefoot run --plan plan.md"}`);
    });
}

async function adopt(file: string) {
  const { mcpServers, env, section } = await (await import("../project/config/adopt.js")).adoptServers(file);
  const config = `# yaml-language-server: $schema=./${SCHEMA}
${(await import("yaml")).stringify({ version: 1, mcpServers })}
# Add a rule for each tool that needs one. "surefoot tools" lists them.
# tools:
#   write_file: { approval: true }
`;
  // A desktop assistant has another folder and another PATH than this terminal.
  const args = [fileURLToPath(new URL("bin.cjs", import.meta.url)), "serve", "--config", resolve("surefoot.yaml")];
  const surefoot = { command: process.execPath, args, ...(Object.keys(env).length > 0 && { env }) };
  return { files: { "surefoot.yaml": config }, entry: { [section]: { surefoot } } };
}
