// biome-ignore-all lint/suspicious/noTemplateCurlyInString: configs read the environment in this way
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, sep } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readConfig } from "./index.js";

function read(name: string, content: object, env = {}) {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-editor-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), JSON.stringify(content, null, 2));
  return readConfig(join(folder, name), env);
}
const depot = { command: "serve", args: ["a"], env: { A: "1" } };

test.each([
  ["claude_desktop_config.json", { isUsingBuiltInNodeForMcp: true, other: "${UNSET}", mcpServers: { depot } }],
  [".copilot/mcp-config.json", { mcpServers: { depot: { ...depot, type: "local", tools: ["*"], source: "user" } } }],
  [
    ".gemini/settings.json",
    { model: { name: "g" }, tools: { sandbox: true, shell: {} }, hooks: {}, mcpServers: { depot } },
  ],
  [".roo/mcp.json", { mcpServers: { depot: { ...depot, watchPaths: [], cwd: null } } }],
  [".vscode/settings.json", { "editor.tabSize": 2, mcp: { inputs: [], servers: { depot } } }],
  ["zed/settings.json", { context_servers: { depot: { command: { path: "serve", args: ["a"], env: { A: "1" } } } } }],
  [
    "opencode.json",
    { model: "a/b", mcp: { depot: { type: "local", command: ["serve", "a"], environment: { A: "1" } } } },
  ],
])("%s gives its server, and nothing else", async (file, content) => {
  const { mcpServers, model, tools } = await read(file, content);
  expect(mcpServers).toMatchObject({ depot: { ...depot, includeTools: undefined } });
  expect(model).toBeUndefined();
  expect(tools).toEqual({});
});

test("what an app's file leaves out stays out", async () => {
  const mcpServers = { a: { ...depot, tools: ["stow"] }, b: depot, c: depot };
  const config = await read(".gemini/settings.json", { mcp: { allowed: ["a", "b"], excluded: ["b"] }, mcpServers });
  expect(config.mcpServers).toEqual({ a: expect.objectContaining({ includeTools: ["stow"] }) });
});

test.each([
  [".mcp.json", { tols: {} }, /"tols".*"tools"/],
  [".mcp.json", { porbes: {} }, /"porbes".*"probes"/],
  [".gemini/settings.json", { tools: { stow: { aproval: true } } }, /"aproval"/],
  [".mcp.json", { mcpServers: { depot: { ...depot, excludeTool: ["stow"] } } }, /"excludeTool"/],
  [".vscode/mcp.json", { servers: { depot: { ...depot, sandboxEnabled: true } } }, /"sandboxEnabled"/],
  ["policy.json", { guards: {} }, /"guards"/],
])("a key that could drop a guard is refused in %s: %j", async (file, content, message) => {
  await expect(read(file, content)).rejects.toThrow(message);
});

test.each([
  [".gemini/settings.json", "$DEPOT_URL/a", "there/a"],
  [".vscode/mcp.json", "${input:depot.url}${/}", `there${sep}`],
  ["opencode.json", "{env:DEPOT_URL}", "there"],
  ["claude_desktop_config.json", "$DEPOT_URL", "$DEPOT_URL"],
])("in %s, %s is %s", async (file, A, value) => {
  const config = await read(file, { mcpServers: { depot: { ...depot, env: { A } } } }, { DEPOT_URL: "there" });
  expect(config.mcpServers.depot).toMatchObject({ env: { A: value } });
});

test.each(["${UNSET}", "${config:python.path}", "${command:pick}", "${workspaceFolder:api}", "${{ secrets.KEY }}"])(
  "%s is named, and not passed on as it is",
  async (A) => {
    await expect(read(".gemini/settings.json", { mcpServers: { depot: { ...depot, env: { A } } } })).rejects.toThrow(A);
  },
);

test.each([
  { oauth: { enabled: true, clientId: "id", scopes: "a b" } },
  { auth: { CLIENT_ID: "id", scopes: ["a", "b"] } },
])("an app's OAuth client is used: %j", async (more) => {
  const config = await read(".mcp.json", { mcpServers: { shop: { url: "http://localhost/mcp", ...more } } });
  expect(config.mcpServers.shop).toMatchObject({ oauth: { clientId: "id", scopes: ["a", "b"] } });
});
