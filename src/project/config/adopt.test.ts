// biome-ignore-all lint/suspicious/noTemplateCurlyInString: configs read the environment in this way
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { adoptServers } from "./adopt.js";

const folder = mkdtempSync(join(tmpdir(), "surefoot-adopt-"));
afterAll(() => rmSync(folder, { recursive: true }));

function adopt(mcpServers: object) {
  writeFileSync(join(folder, "app.json"), JSON.stringify({ theme: "dark", mcpServers }, null, 2));
  return adoptServers(join(folder, "app.json"));
}

test("settings that are no keys are kept, and paths still start where they did", async () => {
  const files = { command: "npx", args: ["-y", "@scope/server-s3@2025.8.21", "--no-auth", "--port", "80"] };
  const env = { FILE: "/data/memory.jsonl", LEVEL: "debug" };
  expect(await adopt({ files: { ...files, env, autoApprove: ["write"] } })).toEqual({
    mcpServers: { files: { ...files, env, cwd: folder } },
    env: {},
    section: "mcpServers",
  });
});

test.each([
  { command: "x", env: { API_KEY: "opensesame" } },
  { command: "x", env: { SETTING: "opensesame-42" } },
  { command: "x", env: { API_KEY: "${UNSET:-opensesame}" } },
  { command: "x", args: ["--api-key", "opensesame"] },
  { command: "x", args: ["--password=opensesame"] },
  { command: "docker", args: ["run", "-e", "GITHUB_PAT=opensesame"] },
  { command: "x", args: ["--header", "Authorization: Bearer opensesame"] },
  { command: "x", args: ["--config", '{"apiKey":"opensesame"}'] },
  { command: "x", args: ["postgres://me:opensesame@localhost/db"] },
  { command: "env API_KEY=opensesame x" },
  { command: "x", args: ["sk-opensesame"] },
  { url: "http://localhost/mcp?k=opensesame" },
  { url: "http://localhost/s/opensesame1234/mcp" },
  { url: "http://localhost/mcp", headers: { "X-Team": "opensesame" } },
  { url: "http://localhost/mcp", oauth: { clientId: "id", clientSecret: "opensesame" } },
])("the key of %j becomes a variable", async (shop) => {
  const adopted = await adopt({ shop });
  expect(JSON.stringify(adopted)).not.toContain("opensesame");
  expect(JSON.stringify(adopted.mcpServers)).toContain(`\${${Object.keys(adopted.env)}}`);
});

test("two servers' keys of one name stay apart", async () => {
  const server = (TOKEN: string) => ({ command: "x", env: { TOKEN } });
  const { mcpServers } = await adopt({ a: server("one"), b: server("two") });
  expect(mcpServers.a.env).not.toEqual(mcpServers.b.env);
});

test("the assistant's own variables are handed through the entry", async () => {
  const shop = { url: "http://localhost/mcp", headers: { Authorization: "Bearer ${input:shop-token}" } };
  expect(await adopt({ shop })).toMatchObject({ mcpServers: { shop }, env: { SHOP_TOKEN: "${input:shop-token}" } });
});

test("a server that is off, and the gateway itself, are left out", async () => {
  const servers = { off: { command: "x", disabled: true }, surefoot: { command: "surefoot", args: ["serve"] } };
  await expect(adopt(servers)).rejects.toThrow(/app\.json lists no MCP server/);
});

test("a server that cannot be started is named with its line", async () => {
  await expect(adopt({ shop: { args: [] } })).rejects.toThrow(/app\.json:4: The server "shop" needs/);
});
